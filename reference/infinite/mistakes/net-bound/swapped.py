# caught by: exact
# hint: swapped
import math


def net_sample_size(delta, eps):
    return math.ceil(128 / eps**2 * (math.log(8 / eps) + math.log(2 / delta)))
