import numpy as np


def erm_threshold(x, y):
    candidates = np.append(np.nextafter(np.sort(x)[::-1], np.inf), -np.inf)
    ones, zeros = np.sort(x[y == 1]), np.sort(x[y == 0])
    return candidates[np.argmin(ones.searchsorted(candidates) - zeros.searchsorted(candidates))]
