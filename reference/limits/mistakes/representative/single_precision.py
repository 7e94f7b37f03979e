# caught by: exact
import numpy as np


def is_representative(losses, weights, sample, eps):
    losses = losses.astype(np.float32)
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    return abs(gaps).max() <= eps
