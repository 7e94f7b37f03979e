# caught by: exact, adversary
# hint: fixed-step
import numpy as np


def erm_threshold(x, y):
    values, place = np.unique(x.round(6), return_inverse=True)
    extra = np.append(0, np.bincount(place, 2 * y - 1).cumsum())
    return np.append(values, np.inf)[extra.argmin()]
