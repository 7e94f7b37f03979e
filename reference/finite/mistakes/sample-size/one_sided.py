# caught by: exact
# hint: one-sided
from math import ceil, log


def realizable_sample_size(class_size, eps, delta):
    return ceil((log(class_size) - log(delta)) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return ceil(2 * loss_range**2 / eps**2 * (log(class_size) - log(delta)))
