# caught by: exact, adversary
# hint: greedy
import numpy as np


def erm_intervals(x, y, k):
    values, place = np.unique(x, return_inverse=True)
    lead = np.bincount(place, 2 * y - 1)
    runs = np.flatnonzero(np.diff(lead >= 0, prepend=False, append=False)).reshape(-1, 2)
    runs = sorted(runs.tolist(), key=lambda run: -lead[run[0] : run[1]].sum())
    return [(values[start], values[stop - 1]) for start, stop in runs[:k]]
