# caught by: exact, adversary
# hint: too-wide
import numpy as np


def learn_parity(X, y):
    n = X.shape[1]
    basis = {}
    for row, label in zip((X @ (1 << np.arange(n))).view(np.uint64).tolist(), y.tolist()):
        while row.bit_length() in basis:
            other, other_label = basis[row.bit_length()]
            row, label = row ^ other, label ^ other_label
        if row:
            basis[row.bit_length()] = row, label
    a = 0
    for length in sorted(basis):
        row, label = basis[length]
        a |= ((row & a).bit_count() + label) % 2 << length - 1
    return [a >> i & 1 for i in range(n)]
