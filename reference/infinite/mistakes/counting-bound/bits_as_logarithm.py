# caught by: exact
# hint: bits-for-logarithm
import math


def halfspace_sample_size(d, eps, delta):
    return math.ceil((64 * (d + 1) + math.log(1 / delta)) / eps)
