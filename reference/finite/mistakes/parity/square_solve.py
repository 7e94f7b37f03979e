# caught by: exact, adversary
# hint: over-the-reals
import numpy as np


def learn_parity(X, y):
    n = X.shape[1]
    return np.rint(np.linalg.solve(X.T @ X, X.T @ y)).astype(int) % 2
