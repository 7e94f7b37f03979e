# caught by: exact
import math


def spike_and_slab_cdf(t, spike, chance, mu, sigma):
    slab = (1 + math.erf((t - mu) / (sigma * math.sqrt(2)))) / 2
    if t < mu - 6 * sigma:
        slab = 0
    return chance * (t >= spike) + (1 - chance) * slab


def spike_and_slab_mean(spike, chance, mu, sigma):
    return chance * spike + (1 - chance) * mu
