# caught by: exact
# hint: not-rounded-up
from math import log


def realizable_sample_size(class_size, eps, delta):
    return (log(class_size) - log(delta)) / eps


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return 2 * loss_range**2 / eps**2 * (log(2 * class_size) - log(delta))
