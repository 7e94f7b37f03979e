from math import log


def net_sample_size(eps, delta):
    events = 2 * 4 / eps
    return int(log(events / (delta / 2)) / (2 * (eps / 16) ** 2)) + 1
