# caught by: exact
import math


def halfspace_sample_size(d, eps, delta):
    bits = 64 * (d + 1)
    if bits > 1024:
        return math.ceil((bits * math.log(2) - math.log(delta)) / eps)
    return math.ceil(math.log(2**bits / delta) / eps)
