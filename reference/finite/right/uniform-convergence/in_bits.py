import math

import numpy as np


def uniform_convergence_sample_size(class_size, eps, delta, loss_range):
    bits = 1 + math.log2(class_size) - np.log2(delta)
    return np.ceil(0.5 * np.log(2) * bits * (loss_range / eps) ** 2)
