# caught by: exact
# hint: too-far-apart
import math


def two_concepts(eps, delta, m):
    return [0.5, 0.5], [0, 0], [1, 0]


def two_concept_sample_size(eps, delta):
    return math.ceil(math.log(2 * delta) / math.log(1 - 4 * eps))
