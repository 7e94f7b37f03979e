# caught by: exact
# hint: union-bound
import math


def net_sample_size(eps, delta):
    return math.ceil(128 / eps**2 * (math.log(8 / eps) + math.log(1 / delta)))
