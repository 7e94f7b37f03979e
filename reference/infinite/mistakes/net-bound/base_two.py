# caught by: exact
# hint: log-base
import math


def net_sample_size(eps, delta):
    return math.ceil(128 / eps**2 * (math.log2(8 / eps) + math.log2(2 / delta)))
