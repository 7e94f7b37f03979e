import math


def markov_bound(mean, level):
    return min(1, mean / level)


def chebyshev_bound(variance, gap):
    return markov_bound(variance, gap * gap)


def hoeffding_bound(m, gap, width):
    return min(1, 2 / math.e ** (2 * m * (gap / width) ** 2))


def chebyshev_sample_size(gap, delta, variance):
    return math.ceil(variance / delta / gap / gap)


def hoeffding_sample_size(gap, delta, width):
    return int(-math.log(delta / 2) / 2 * (width / gap) ** 2) + 1
