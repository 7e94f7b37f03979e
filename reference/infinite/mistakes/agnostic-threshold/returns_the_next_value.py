# caught by: exact, adversary
# hint: one-value-off
import numpy as np


def erm_threshold(x, y):
    values = np.append(np.unique(x), [np.inf, np.inf])
    return values[((x >= values[:, None]) != y).sum(axis=1).argmin() + 1]
