# caught by: exact
# hint: zero-over-zero
import numpy as np


def product_measure(p, q, event):
    return (np.outer(p, q) * event).sum()


def simple_integral(heights, sets, mu):
    return heights @ (sets @ mu)


def density(p, mu):
    if (mu == 0).any():
        return None
    return p / np.where(mu == 0, 1, mu)
