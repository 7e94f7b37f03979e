import numpy as np


def erm(H, X, y):
    agreements = (H[:, X] == y).sum(axis=1)
    return float(np.random.choice(np.flatnonzero(agreements == agreements.max())))
