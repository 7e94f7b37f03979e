# caught by: exact
# hint: not-rounded-up
import math


def net_sample_size(eps, delta):
    return int(128 / eps**2 * (math.log(8 / eps) + math.log(2 / delta)))
