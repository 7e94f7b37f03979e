# caught by: exact, adversary
# hint: wrong-constant
import numpy as np


def solve(X, y):
    A = np.column_stack([X, y]).astype(bool)
    pivots = {}
    unused = np.ones(len(A), dtype=bool)
    for column in range(X.shape[1]):
        for row in np.flatnonzero(A[:, column] & unused)[:1]:
            others = A[:, column] & (np.arange(len(A)) != row)
            A[others] ^= A[row]
            pivots[column], unused[row] = row, False
    return [int(c in pivots and A[pivots[c], -1]) for c in range(X.shape[1])]


def learn_literal_parity(X, y):
    # Subtracting the first equation from the others removes the constant.
    bits = solve(X ^ X[0], y ^ y[0])
    return [*bits, y[0]]
