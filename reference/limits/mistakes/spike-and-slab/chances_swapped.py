# caught by: exact
# hint: chances-swapped
import math


def spike_and_slab_cdf(t, spike, chance, mu, sigma):
    slab = (1 + math.erf((t - mu) / (sigma * math.sqrt(2)))) / 2
    return chance * (t >= spike) + (1 - chance) * slab


def spike_and_slab_mean(spike, chance, mu, sigma):
    return (1 - chance) * spike + chance * mu
