# caught by: exact, adversary
# hint: too-wide
import numpy as np


def elim(X, y):
    n = X.shape[1]
    rows = X[y == 0] @ (1 << np.arange(n))
    ones, zeros = int(np.bitwise_or.reduce(rows)), int(np.bitwise_or.reduce(~rows))
    return [j + 1 for j in range(n) if not ones >> j & 1] + [-j - 1 for j in range(n) if not zeros >> j & 1]
