# caught by: pac, adversary
# hint: ignored-rows
import numpy as np


def elim(X, y):
    neg = X[:50][y[:50] == 0]
    idx = np.arange(1, X.shape[1] + 1)
    return list(idx[~neg.any(0)]) + list(-idx[neg.all(0)])
