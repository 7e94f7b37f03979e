import math

import numpy as np


def erm_with_loss(H, loss, X, y):
    counts = np.zeros((H.shape[1], len(loss)))
    np.add.at(counts, (X, y), 1)
    loss -= loss.min()
    totals = np.einsum("jxt,xt->j", loss[H], counts)
    return np.random.choice(np.flatnonzero(totals == totals.min()))


def excess_loss_bound(class_size, m, delta, loss_range):
    one_gap = loss_range * np.sqrt((math.log(class_size) + np.log(2 / delta)) / (2 * m))
    return 2 * one_gap
