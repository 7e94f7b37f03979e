# caught by: exact
# passes: adversary
# hint: stops-early
import numpy as np


def learn_halfspace(X, y):
    a, theta = np.zeros(X.shape[1]), 0.0
    for point, sign in zip(X, 2 * y - 1):
        if sign * (point @ a - theta) <= 0:
            a, theta = a + sign * point, theta - sign
    return a, theta
