# caught by: pac, adversary
# hint: no-theta
import numpy as np


def learn_halfspace(X, y):
    return np.linalg.lstsq(X, 2.0 * y - 1, rcond=None)[0], 0.0
