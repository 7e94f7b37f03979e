# caught by: exact
# hint: not-rounded-up
import math


def halfspace_sample_size(d, eps, delta):
    return (64 * (d + 1) * math.log(2) + math.log(1 / delta)) / eps
