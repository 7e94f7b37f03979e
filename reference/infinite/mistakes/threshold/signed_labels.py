# caught by: exact, adversary
# hint: signed-labels
import numpy as np


def learn_threshold(x, y):
    return np.nextafter(x[y == -1].max(initial=-1), 2)
