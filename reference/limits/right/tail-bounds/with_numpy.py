import numpy as np


def markov_bound(mean, level):
    return np.divide(mean, level)


def chebyshev_bound(variance, gap):
    return np.square(np.sqrt(variance) / gap)


def hoeffding_bound(m, gap, width):
    return np.exp(np.log(2) - 2 * m * np.square(gap / width))


def chebyshev_sample_size(gap, delta, variance):
    return np.ceil(chebyshev_bound(variance, gap) / delta)


def hoeffding_sample_size(gap, delta, width):
    return np.ceil((np.log(2) - np.log(delta)) / (2 * np.square(gap / width)))
