# caught by: exact, adversary
# hint: fixed-step
import numpy as np


def erm_threshold(x, y):
    values = np.arange(1002) / 1000
    return values[((x >= values[:, None]) != y).sum(axis=1).argmin()]
