# caught by: exact
# hint: tolerance
import numpy as np


def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    largest = abs(gaps).max()
    return largest < eps or np.isclose(largest, eps)
