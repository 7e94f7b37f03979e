# caught by: exact, adversary
# hint: on-the-threshold
import numpy as np


def erm_threshold(x, y):
    values = np.append(-np.inf, np.unique(x))
    return values[((x > values[:, None]) != y).sum(axis=1).argmin()]
