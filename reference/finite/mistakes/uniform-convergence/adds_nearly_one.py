# caught by: exact
# hint: not-rounded-up
from math import log


def uniform_convergence_sample_size(class_size, eps, delta, loss_range):
    return int(loss_range**2 / (2 * eps**2) * (log(2 * class_size) - log(delta)) + 0.999)
