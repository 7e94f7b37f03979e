# caught by: exact
# hint: never-none
import numpy as np


def product_measure(p, q, event):
    return (np.outer(p, q) * event).sum()


def simple_integral(heights, sets, mu):
    return heights @ (sets @ mu)


def density(p, mu):
    return p / np.where(mu == 0, 1, mu)
