import numpy as np


def errors(fits, x, y):
    labels = [sum(((a <= x) & (x <= b) for a, b in fit), np.zeros(len(x))) > 0 for fit in fits]
    return (np.array(labels) != y).mean(axis=1)


def any_best(scores):
    return float(np.random.choice(np.flatnonzero(scores == scores.min())) + 1)


def select_by_holdout(x, y, fits):
    held = -(-len(x) // 5)
    return any_best(errors(fits, x[-held:], y[-held:]))


def select_by_penalty(x, y, fits, grid, delta):
    k = 1 + np.arange(len(fits))
    squared = (k * np.log(grid + 1) + 0.5 * np.log(2 * len(fits) / delta)) / len(x)
    return any_best(errors(fits, x, y) + squared**0.5)
