# caught by: exact, adversary
# hint: transposed
import math

import numpy as np


def erm_with_loss(H, loss, X, y):
    return int(np.argmin(loss[y, H[:, X]].sum(axis=1)))


def excess_loss_bound(class_size, m, delta, loss_range):
    return loss_range * math.sqrt(2 * (math.log(2 * class_size) - math.log(delta)) / m)
