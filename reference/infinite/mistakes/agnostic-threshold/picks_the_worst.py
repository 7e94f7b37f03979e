# caught by: pac, adversary
# hint: backwards
import numpy as np


def erm_threshold(x, y):
    values = np.append(np.unique(x), np.inf)
    return values[((x < values[:, None]) != y).sum(axis=1).argmin()]
