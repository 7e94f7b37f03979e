from decimal import Decimal

import numpy as np


def realizable_sample_size(class_size, eps, delta):
    return np.ceil(float((class_size / Decimal(delta)).ln()) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    logarithm = float((2 * class_size / Decimal(delta)).ln())
    return np.floor(2 * loss_range**2 * logarithm / eps**2) + 1
