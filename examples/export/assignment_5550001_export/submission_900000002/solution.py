import numpy as np


def elim(X, y):
    literals = set()
    for i, column in enumerate(X[y == 0].T):
        literals |= {i} if 1 not in column else set()
        literals |= {-i} if 0 not in column else set()
    return literals


def erm(H, X, y):
    cost = np.zeros(H.shape[1])
    np.add.at(cost, X, 1 - 2 * y)
    return np.argmin(H @ cost)
