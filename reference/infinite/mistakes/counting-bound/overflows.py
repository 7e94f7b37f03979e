# caught by: exact
# hint: too-large-for-a-float
import math


def halfspace_sample_size(d, eps, delta):
    return math.ceil(math.log(2 ** (64 * (d + 1)) / delta) / eps)
