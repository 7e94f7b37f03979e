# caught by: exact, adversary
# hint: wrong-examples
import numpy as np


def elim(X, y):
    rows = X[y == 1]
    idx = np.arange(1, X.shape[1] + 1)
    return list(idx[~rows.any(0)]) + list(-idx[rows.all(0)])
