# caught by: exact
# passes: adversary
# hint: ignored-rows
import numpy as np


def erm_threshold(x, y):
    values = np.append(np.unique(x), np.inf)
    return values[((x[:-1] >= values[:, None]) != y[:-1]).sum(axis=1).argmin()]
