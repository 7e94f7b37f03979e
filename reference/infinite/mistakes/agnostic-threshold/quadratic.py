# caught by: efficiency
# passes: adversary
import numpy as np


def erm_threshold(x, y):
    return min([*np.unique(x), np.inf], key=lambda theta: np.sum((x >= theta) != y))
