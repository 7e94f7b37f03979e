import math

import numpy as np


def elim(X, y):
    rows = X[y == 0]
    plain = [i + 1 for i in range(X.shape[1]) if not rows[:, i].any()]
    negated = [-i - 1 for i in range(X.shape[1]) if rows[:, i].all()]
    return plain + negated


def learn_parity(X, y):
    rows = np.column_stack([X, y]).astype(bool)
    pivots = {}
    for column in range(X.shape[1]):
        ones = np.flatnonzero(rows[:, column])
        free = np.setdiff1d(ones, list(pivots.values()))
        if len(free):
            pivots[column] = free[0]
            rows[ones[ones != free[0]]] ^= rows[free[0]]
    return [column in pivots and rows[pivots[column], -1] for column in range(X.shape[1])]


def erm(H, X, y):
    votes = np.bincount(X, 2 * y - 1, H.shape[1])
    return (H @ votes).argmax()


def realizable_sample_size(class_size, eps, delta):
    return math.ceil((math.log(class_size) - math.log(delta)) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    logs = math.log(2 * class_size) - math.log(delta)
    return math.ceil(2 * (loss_range / eps) ** 2 * logs)
