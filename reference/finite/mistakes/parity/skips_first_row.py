# caught by: exact
# passes: adversary
# hint: ignored-rows
import numpy as np


def learn_parity(X, y):
    n = X.shape[1]
    A = np.column_stack([X, y])[1:]
    pivots = []
    for c in range(n):
        r = len(pivots)
        rows = r + np.flatnonzero(A[r:, c])
        if len(rows):
            A[[r, rows[0]]] = A[[rows[0], r]]
            A[rows[1:]] ^= A[r]
            pivots.append(c)
    a = np.zeros(n, int)
    for r, c in reversed(list(enumerate(pivots))):
        a[c] = (A[r, n] + A[r, :n] @ a) % 2
    return a
