# caught by: exact
# hint: local-minimum
import numpy as np


def error(intervals, x, y):
    inside = np.zeros(len(x), dtype=bool)
    for low, high in intervals:
        inside |= (low <= x) & (x <= high)
    return np.mean(inside != y)


def first_valley(scores):
    return 1 + np.argmax(np.diff(scores, append=np.inf) > 0)


def select_by_holdout(x, y, fits):
    held = slice(4 * len(x) // 5, None)
    return 1 + np.argmin([error(fit, x[held], y[held]) for fit in fits])


def select_by_penalty(x, y, fits, grid, delta):
    k = np.arange(1, len(fits) + 1)
    penalty = np.sqrt((2 * k * np.log(grid + 1) + np.log(2 * len(fits) / delta)) / (2 * len(x)))
    return first_valley([error(fit, x, y) for fit in fits] + penalty)
