# caught by: exact, adversary
# hint: zero-score
import numpy as np


def learn_halfspace(X, y):
    a, theta = np.zeros(X.shape[1]), 0.0
    while len(wrong := np.flatnonzero((X @ a > theta) != y)):
        sign = 2 * y[wrong[0]] - 1
        a, theta = a + sign * X[wrong[0]], theta - sign
    return a, theta
