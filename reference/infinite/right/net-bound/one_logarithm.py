import numpy as np


def net_sample_size(eps, delta):
    return np.ceil(128 * np.log(16 / eps / delta) / (eps * eps))
