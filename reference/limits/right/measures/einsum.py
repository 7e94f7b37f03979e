import numpy as np


def product_measure(p, q, event):
    return np.einsum("i,j,ij", p, q, event)


def simple_integral(heights, sets, mu):
    return np.einsum("i,ix,x", heights, sets, mu)


def density(p, mu):
    with np.errstate(all="ignore"):
        ratio = p / mu
    return None if np.isinf(ratio).any() else np.nan_to_num(ratio, nan=1)
