# caught by: exact, adversary
import numpy as np


def learn_parity(X, y):
    n = X.shape[1]
    A = np.column_stack([X, y])
    pivots = []
    for c in range(n):
        r = len(pivots)
        rows = r + np.flatnonzero(A[r:, c])
        if len(rows):
            A[[r, rows[0]]] = A[[rows[0], r]]
            A[rows[1:]] ^= A[r]
            pivots.append(c)
    a = np.zeros(n, int)
    a[pivots] = A[: len(pivots), n]
    return a
