# caught by: exact
# hint: overflow
import math


def uniform_convergence_sample_size(class_size, eps, delta, loss_range):
    logs = math.log(2 * class_size / delta)
    return math.ceil(loss_range**2 / (2 * eps**2) * logs)
