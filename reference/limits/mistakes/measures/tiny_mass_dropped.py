# caught by: exact
import numpy as np


def product_measure(p, q, event):
    return (np.outer(p, q) * event).sum()


def simple_integral(heights, sets, mu):
    return heights @ (sets @ mu)


def density(p, mu):
    if not np.allclose(p[mu == 0], 0):
        return None
    return p / np.where(mu == 0, 1, mu)
