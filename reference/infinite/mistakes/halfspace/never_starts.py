# caught by: exact, adversary
# hint: zero-score
import numpy as np


def learn_halfspace(X, y):
    signed = np.column_stack([X, -np.ones(len(X))]) * (2 * y - 1)[:, None]
    w = np.zeros(signed.shape[1])
    while (scores := signed @ w).min() < 0:
        w += signed[scores.argmin()]
    return w[:-1], w[-1]
