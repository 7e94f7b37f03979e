# caught by: exact, adversary
# hint: greedy
import numpy as np


def erm_intervals(x, y, k):
    values, place = np.unique(x, return_inverse=True)
    lead = np.bincount(place, 2 * y - 1)
    intervals = []
    for _ in range(k):
        total = np.append(0, lead.cumsum())
        stop = (total - np.minimum.accumulate(total)).argmax()
        if stop:
            start = total[:stop].argmin()
            intervals.append((values[start], values[stop - 1]))
            lead[start:stop] = 0
    return intervals
