# caught by: exact, adversary
# hint: constant-classifier
import numpy as np


def erm_threshold(x, y):
    values = np.unique(x) + 1e-9
    return values[((x >= values[:, None]) != y).sum(axis=1).argmin()]
