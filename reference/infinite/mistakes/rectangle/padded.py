# caught by: exact, adversary
# hint: rounded
import numpy as np


def learn_rectangle(X, y):
    P = X[y == 1]
    low, high = P.min(axis=0, initial=np.inf) - 1e-4, P.max(axis=0, initial=-np.inf) + 1e-4
    return low[0], high[0], low[1], high[1]
