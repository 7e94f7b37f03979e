# caught by: efficiency
# passes: adversary
import numpy as np


def erm_threshold(x, y):
    values, place = np.unique(x, return_inverse=True)
    rates = (np.append(0, np.bincount(place, 2 * y - 1).cumsum()) + (y == 0).sum()) / len(y)
    return np.append(values, np.inf)[np.isclose(rates, rates.min(), atol=1e-5).argmax()]
