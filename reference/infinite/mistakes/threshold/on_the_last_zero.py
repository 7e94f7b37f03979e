# caught by: exact, adversary
# hint: on-the-threshold
import numpy as np


def learn_threshold(x, y):
    return x[y == 0].max(initial=-np.inf)
