# caught by: exact
# hint: biased-labels
import numpy as np


def no_free_lunch(size):
    targets = np.eye(size)
    return [1 / size] * size, targets, [1 / len(targets)] * len(targets)
