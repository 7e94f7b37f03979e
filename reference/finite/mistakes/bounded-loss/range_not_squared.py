# caught by: exact
# passes: adversary
# hint: loss-range
import math

import numpy as np


def erm_with_loss(H, loss, X, y):
    return int(np.argmin(loss[H[:, X], y].sum(axis=1)))


def excess_loss_bound(class_size, m, delta, loss_range):
    return math.sqrt(loss_range * 2 * (math.log(2 * class_size) - math.log(delta)) / m)
