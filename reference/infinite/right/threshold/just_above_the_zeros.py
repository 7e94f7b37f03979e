import numpy as np


def learn_threshold(x, y):
    return np.nextafter(x[y == 0].max(), np.inf) if (y == 0).any() else -np.inf
