# caught by: exact
# hint: loss-range
import math


def uniform_convergence_sample_size(class_size, eps, delta, loss_range):
    logs = math.log(2 * class_size) + math.log(1 / delta)
    return math.ceil(loss_range / (2 * eps**2) * logs)
