"""A submission to `finite`, with one quiet mistake. It leaves out the later problems."""

import numpy as np


def elim(X, y):
    negatives = X[y == 0]
    literals = []
    for column in range(X.shape[1]):
        if not negatives[:, column].any():
            literals.append(column + 1)
        elif negatives[:, column].all():
            literals.append(-column - 1)
    return literals


def erm(H, X, y):
    return np.argmin((H[:, X] != y).sum(axis=1))
