import math


def uniform_convergence_sample_size(class_size, eps, delta, loss_range):
    low, high = 0, 2**60
    while high - low > 1:
        m = (low + high) // 2
        if math.log(2 * class_size) - 2 * m * (eps / loss_range) ** 2 <= math.log(delta):
            high = m
        else:
            low = m
    return high
