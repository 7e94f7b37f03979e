# caught by: exact
# passes: adversary
# hint: limited-steps
import numpy as np


def learn_halfspace(X, y):
    a, theta = np.zeros(X.shape[1]), 0.0
    for _ in range(1000):
        misses = y - (X @ a >= theta)
        if not misses.any():
            break
        row = abs(misses).argmax()
        a, theta = a + misses[row] * X[row], theta - misses[row]
    return a, theta
