# caught by: exact
# hint: theta-uncounted
import math


def halfspace_sample_size(d, eps, delta):
    return math.ceil((64 * d * math.log(2) + math.log(1 / delta)) / eps)
