# caught by: exact
# hint: loss-range
from math import ceil, log


def realizable_sample_size(class_size, eps, delta):
    return ceil((log(class_size) - log(delta)) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return ceil(2 * loss_range / eps**2 * (log(2 * class_size) - log(delta)))
