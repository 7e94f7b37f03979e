import numpy as np


def elim(X, y):
    X[y == 1] = -1  # The arguments are ours to change.
    numbers = np.arange(1.0, X.shape[1] + 1)
    return np.append(-numbers[(X != 0).all(axis=0)], numbers[(X != 1).all(axis=0)])
