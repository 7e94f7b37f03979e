# caught by: exact, adversary
# hint: equal-values
import numpy as np


def erm_threshold(x, y):
    values, first = np.unique(x, return_index=True)
    extra = np.append(0, np.cumsum(2 * y[first] - 1))
    return np.append(values, np.inf)[extra.argmin()]
