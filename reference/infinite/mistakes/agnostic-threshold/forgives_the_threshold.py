# caught by: exact, adversary
# hint: on-the-threshold
import numpy as np


def erm_threshold(x, y):
    values = np.append(np.unique(x), np.inf)
    return values[((x - values[:, None]) * (2 * y - 1) < 0).sum(axis=1).argmin()]
