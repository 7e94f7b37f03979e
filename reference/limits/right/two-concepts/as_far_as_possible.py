import numpy as np


def two_concepts(eps, delta, m):
    apart = 0.999 * (1 - (2 * delta) ** (1 / m))
    first = np.arange(16) % 2
    return np.repeat([apart, 1 - apart], 8) / 8, first, first ^ (np.arange(16) < 8)


def two_concept_sample_size(eps, delta):
    return np.ceil(np.log(2 * delta) / np.log1p(-4 * eps))
