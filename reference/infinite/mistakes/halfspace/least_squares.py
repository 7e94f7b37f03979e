# caught by: exact, adversary
import numpy as np


def learn_halfspace(X, y):
    w = np.linalg.lstsq(np.column_stack([X, -np.ones(len(X))]), 2.0 * y - 1, rcond=None)[0]
    return w[:-1], w[-1]
