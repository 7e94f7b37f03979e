# caught by: exact, adversary
# hint: flipped
import numpy as np


def elim(X, y):
    neg = X[y == 0]
    idx = np.arange(1, X.shape[1] + 1)
    return list(idx[neg.all(0)]) + list(-idx[~neg.any(0)])
