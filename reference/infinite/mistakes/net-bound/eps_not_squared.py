# caught by: exact
# hint: power-of-eps
import math


def net_sample_size(eps, delta):
    return math.ceil(128 / eps * (math.log(8 / eps) + math.log(2 / delta)))
