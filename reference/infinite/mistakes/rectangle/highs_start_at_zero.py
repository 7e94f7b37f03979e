# caught by: exact, adversary
# hint: starts-at-zero
import numpy as np


def learn_rectangle(X, y):
    P = X[y == 1]
    low, high = P.min(axis=0, initial=np.inf), P.max(axis=0, initial=0)
    return low[0], high[0], low[1], high[1]
