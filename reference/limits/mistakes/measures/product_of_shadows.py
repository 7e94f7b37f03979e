# caught by: exact
# hint: rectangles-only
import numpy as np


def product_measure(p, q, event):
    return (p @ event.any(axis=1)) * (q @ event.any(axis=0))


def simple_integral(heights, sets, mu):
    return heights @ (sets @ mu)


def density(p, mu):
    if p[mu == 0].any():
        return None
    return p / np.where(mu == 0, 1, mu)
