# caught by: exact
# hint: overflow
from math import ceil, log


def realizable_sample_size(class_size, eps, delta):
    return ceil(log(class_size / delta) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return ceil(2 * loss_range**2 / eps**2 * log(2 * class_size / delta))
