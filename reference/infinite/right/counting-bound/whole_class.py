from math import ceil, log


def halfspace_sample_size(d, eps, delta):
    return ceil((log(2 ** (64 * (d + 1))) - log(delta)) / eps)
