# caught by: exact
# hint: not-rounded-up
from math import ceil, log


def realizable_sample_size(class_size, eps, delta):
    return ceil(round((log(class_size) - log(delta)) / eps, 4))


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return ceil(round(2 * loss_range**2 / eps**2 * (log(2 * class_size) - log(delta)), 4))
