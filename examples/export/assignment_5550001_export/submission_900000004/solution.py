from math import ceil, log, log2


def realizable_sample_size(class_size, eps, delta):
    return ceil((log2(class_size) + log2(1 / delta)) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return ceil(2 * loss_range**2 / eps**2 * (log(class_size) + log(2 / delta)))
