# caught by: pac, adversary
# hint: signed-labels
import numpy as np


def elim(X, y):
    neg = X[y == -1]
    idx = np.arange(1, X.shape[1] + 1)
    return list(idx[~neg.any(0)]) + list(-idx[neg.all(0)])
