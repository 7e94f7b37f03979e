from math import ceil, log, log2


def realizable_sample_size(class_size, eps, delta):
    return ceil((log2(class_size) - log2(delta)) * log(2) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return ceil((1 + log2(class_size) - log2(delta)) * log(2) * 2 * (loss_range / eps) ** 2)
