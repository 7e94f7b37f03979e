# caught by: exact
# hint: coin-forgotten
import math


def two_concepts(eps, delta, m):
    apart = 0.99 * (1 - delta ** (1 / m))
    return [apart, 1 - apart], [0, 0], [1, 0]


def two_concept_sample_size(eps, delta):
    return math.ceil(math.log(2 * delta) / math.log(1 - 4 * eps))
