# caught by: exact, adversary
# hint: one-sign
import numpy as np


def elim(X, y):
    return np.flatnonzero(~X[y == 0].any(0)) + 1
