# caught by: exact, adversary
# hint: no-negative-examples
import numpy as np


def elim(X, y):
    neg = X[y == 0]
    idx = np.arange(1, X.shape[1] + 1)
    return list(idx[neg.max(0) == 0]) + list(-idx[neg.min(0) == 1])
