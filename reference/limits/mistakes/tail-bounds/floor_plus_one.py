# caught by: exact
# hint: whole-bound
import math


def markov_bound(mean, level):
    return mean / level


def chebyshev_bound(variance, gap):
    return variance / gap**2


def hoeffding_bound(m, gap, width):
    return 2 * math.exp(-2 * m * gap**2 / width**2)


def chebyshev_sample_size(gap, delta, variance):
    return 1 + math.floor(variance / delta / gap**2)


def hoeffding_sample_size(gap, delta, width):
    return math.ceil(width**2 * math.log(2 / delta) / (2 * gap**2))
