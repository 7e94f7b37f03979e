# caught by: exact
# hint: not-rounded-up
import math


def net_sample_size(eps, delta):
    return math.ceil(round(128 / eps**2 * math.log(16 / (eps * delta)), 1))
