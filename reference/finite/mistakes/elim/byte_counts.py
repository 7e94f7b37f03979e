# caught by: exact, adversary
import numpy as np


def elim(X, y):
    neg = X[y == 0]
    idx = np.arange(1, X.shape[1] + 1)
    return list(idx[neg.sum(0, dtype=np.uint8) == 0]) + list(-idx[(1 - neg).sum(0, dtype=np.uint8) == 0])
