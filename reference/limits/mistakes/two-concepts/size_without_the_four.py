# caught by: exact
# hint: disagreement-of-eps
import math


def two_concepts(eps, delta, m):
    return [4 * eps, 1 - 4 * eps], [0, 0], [1, 0]


def two_concept_sample_size(eps, delta):
    return math.ceil(math.log(2 * delta) / math.log(1 - eps))
