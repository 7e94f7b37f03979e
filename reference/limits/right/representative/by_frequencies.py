import numpy as np


def is_representative(losses, weights, sample, eps):
    frequencies = np.bincount(sample, minlength=len(weights)) / len(sample)
    return int(np.all(np.abs(losses @ (frequencies - weights)) <= eps + 1e-9))
