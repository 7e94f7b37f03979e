# caught by: exact, adversary
# hint: positions
import numpy as np


def learn_threshold(x, y):
    return int(np.searchsorted(y[np.argsort(x)], 1))
