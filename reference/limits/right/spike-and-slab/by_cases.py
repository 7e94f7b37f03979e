from statistics import NormalDist


def spike_and_slab_cdf(t, spike, chance, mu, sigma):
    if t < spike:
        return (1 - chance) * NormalDist().cdf((t - mu) / sigma)
    return 1 - (1 - chance) * NormalDist().cdf((mu - t) / sigma)


def spike_and_slab_mean(spike, chance, mu, sigma):
    return mu + chance * (spike - mu)
