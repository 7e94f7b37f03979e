# caught by: exact
# hint: repeats-dropped
import numpy as np


def is_representative(losses, weights, sample, eps):
    gaps = losses[:, np.unique(sample)].mean(axis=1) - losses @ weights
    return abs(gaps).max() <= eps
