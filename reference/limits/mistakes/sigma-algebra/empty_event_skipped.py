# caught by: exact
# hint: empty-event
import numpy as np


def is_sigma_algebra(events):
    family = set((events @ (1 << np.arange(events.shape[1]))).tolist())
    whole = 2 ** events.shape[1] - 1
    complements = all(whole ^ a in family for a in family)
    unions = all(a | b in family for a in family for b in family)
    return whole in family and complements and unions


def is_probability_measure(events, chances):
    masks = (events @ (1 << np.arange(events.shape[1]))).tolist()
    P = dict(zip(masks, chances.tolist(), strict=True))
    additive = all(P[a | b] == P[a] + P[b] for a in P for b in P if 0 < a < b and not a & b)
    return min(chances) >= 0 and P[max(P)] == 1 and additive
