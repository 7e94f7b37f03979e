# caught by: exact
# passes: adversary
# hint: stops-early
import numpy as np


def learn_halfspace(X, y):
    signed = np.column_stack([X, -np.ones(len(X))]) * (2 * y - 1)[:, None]
    w = np.zeros(signed.shape[1])
    for _ in range(100):
        if (signed @ w > 0).all():
            break
        for row in signed:
            if row @ w <= 0:
                w += row
    return w[:-1], w[-1]
