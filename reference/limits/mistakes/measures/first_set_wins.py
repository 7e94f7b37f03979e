# caught by: exact
# hint: overlaps
import numpy as np


def product_measure(p, q, event):
    return (np.outer(p, q) * event).sum()


def simple_integral(heights, sets, mu):
    return heights[sets.argmax(axis=0)] @ (mu * sets.any(axis=0))


def density(p, mu):
    if p[mu == 0].any():
        return None
    return p / np.where(mu == 0, 1, mu)
