# caught by: exact, adversary
# hint: missing-pivot
import numpy as np


def learn_parity(X, y):
    n = X.shape[1]
    A = np.column_stack([X, y])
    for c in range(n):
        p = c + np.flatnonzero(A[c:, c])[0]
        A[[c, p]] = A[[p, c]]
        A ^= np.outer(A[:, c] * (np.arange(len(A)) != c), A[c])
    return A[:n, n]
