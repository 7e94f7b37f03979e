# caught by: exact, adversary
# hint: closed-sides
import numpy as np


def learn_rectangle(X, y):
    P, N = X[y == 1], X[y == 0]
    if len(P) == 0:
        return None
    low, high = P.min(axis=0), P.max(axis=0)
    in_line = N[(low[1] <= N[:, 1]) & (N[:, 1] <= high[1]), 0]
    return low[0], in_line[in_line > high[0]].min(initial=np.inf), low[1], high[1]
