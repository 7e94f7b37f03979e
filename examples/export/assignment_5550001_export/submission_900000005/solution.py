import numpy as np


def erm(H, X, y):
    last = np.zeros(H.shape[1], int)
    last[X] = 2 * y - 1
    return np.argmax(H @ last)
