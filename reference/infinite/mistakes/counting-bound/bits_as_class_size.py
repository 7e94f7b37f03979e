# caught by: exact
# hint: bits-for-class-size
import math


def halfspace_sample_size(d, eps, delta):
    return math.ceil(math.log(64 * (d + 1) / delta) / eps)
