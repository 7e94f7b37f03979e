from math import log, sqrt


def mistakes(intervals, x, y):
    count = 0
    for i in range(len(x)):
        label = 0
        for low, high in intervals:
            if low <= x[i] <= high:
                label = 1
        if label != y[i]:
            count += 1
    return count


def select_by_holdout(x, y, fits):
    split = int(0.8 * len(x))
    return min(range(len(fits), 0, -1), key=lambda k: mistakes(fits[k - 1], x[split:], y[split:]))


def select_by_penalty(x, y, fits, grid, delta):
    def bound(k):
        events = 2 * len(fits) * (grid + 1) ** (2 * k)
        return mistakes(fits[k - 1], x, y) / len(x) + sqrt(log(events / delta) / 2 / len(x))

    return min(range(len(fits), 0, -1), key=bound)
