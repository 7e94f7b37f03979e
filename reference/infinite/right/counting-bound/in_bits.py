import numpy as np


def halfspace_sample_size(d, eps, delta):
    bits = 64 * d + 64 - np.log2(delta)
    return np.ceil(bits / np.log2(np.e) / eps)
