import math

import numpy as np


def spike_and_slab_cdf(t, spike, chance, mu, sigma):
    parts = [np.heaviside(t - spike, 1), math.erfc((mu - t) / sigma / 2**0.5) / 2]
    return np.average(parts, weights=[chance, 1 - chance])


def spike_and_slab_mean(spike, chance, mu, sigma):
    return np.dot([chance, 1 - chance], [spike, mu])
