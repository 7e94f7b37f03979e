import itertools
import math

import numpy as np


def no_free_lunch(size):
    targets = list(itertools.product([0, 1], repeat=size))
    return [1 / size] * size, targets, [1 / len(targets)] * len(targets)


def two_concepts(eps, delta, m):
    return [4 * eps, 1 - 4 * eps], [0, 0], [1, 0]


def two_concept_sample_size(eps, delta):
    return math.ceil(math.log(2 * delta) / math.log(1 - 4 * eps))


def break_proof(eps, delta, m):
    # A sample that misses either inner point lets the learner get that point wrong.
    inner = 1.001 * eps
    rule = [
        (low, high, 0.3 if low < 0.4 else 0.7 if high > 0.6 else 0.5)
        for low in (-math.inf, 0.2, 0.4)
        for high in (0.6, 0.8, math.inf)
    ]
    return [0.2, 0.4, 0.6, 0.8], [0.5 - inner, inner, inner, 0.5 - inner], 0.5, rule


def memorise(x, y):
    return [(point, point) for point in x[y == 1]]


def markov_bound(mean, level):
    return mean / level


def chebyshev_bound(variance, gap):
    return variance / gap**2


def hoeffding_bound(m, gap, width):
    return 2 * math.exp(-2 * m * gap**2 / width**2)


def chebyshev_sample_size(gap, delta, variance):
    return math.ceil(variance / (delta * gap**2))


def hoeffding_sample_size(gap, delta, width):
    return math.ceil(width**2 * math.log(2 / delta) / (2 * gap**2))


def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    return abs(gaps).max() <= eps


def quarter_net(low, high, mass, eps):
    levels = np.arange(1, math.ceil(4 / eps)) * eps / 4
    through = mass.cumsum()
    piece = through[:-1].searchsorted(levels)
    return high[piece] - (high - low)[piece] * (through[piece] - levels) / mass[piece]


def is_sigma_algebra(events):
    family = set((events @ (1 << np.arange(events.shape[1]))).tolist())
    whole = 2 ** events.shape[1] - 1
    complements = all(whole ^ a in family for a in family)
    unions = all(a | b in family for a in family for b in family)
    return whole in family and complements and unions


def is_probability_measure(events, chances):
    masks = (events @ (1 << np.arange(events.shape[1]))).tolist()
    P = dict(zip(masks, chances.tolist(), strict=True))
    additive = all(P[a | b] == P[a] + P[b] for a in P for b in P if not a & b)
    return min(chances) >= 0 and P[max(P)] == 1 and additive


def product_measure(p, q, event):
    return (np.outer(p, q) * event).sum()


def simple_integral(heights, sets, mu):
    return heights @ (sets @ mu)


def density(p, mu):
    if p[mu == 0].any():
        return None
    return p / np.where(mu == 0, 1, mu)


def spike_and_slab_cdf(t, spike, chance, mu, sigma):
    slab = (1 + math.erf((t - mu) / (sigma * math.sqrt(2)))) / 2
    return chance * (t >= spike) + (1 - chance) * slab


def spike_and_slab_mean(spike, chance, mu, sigma):
    return chance * spike + (1 - chance) * mu
