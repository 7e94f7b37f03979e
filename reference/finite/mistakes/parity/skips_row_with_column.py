# caught by: exact, adversary
# hint: missing-pivot
import numpy as np


def learn_parity(X, y):
    m, n = X.shape
    A = np.column_stack([X, y])
    answer = np.zeros(n, int)
    for c in range(min(m, n)):
        rows = np.flatnonzero(A[c:, c])
        if len(rows):
            A[[c, c + rows[0]]] = A[[c + rows[0], c]]
            A ^= np.outer(A[:, c] * (np.arange(m) != c), A[c])
    answer[: min(m, n)] = A[:n, n]
    return answer
