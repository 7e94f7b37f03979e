import math

import numpy as np


def elim(X, y):
    negatives = X[y == 0]
    numbers = np.arange(1, X.shape[1] + 1)
    return np.concatenate([numbers[~negatives.any(axis=0)], -numbers[negatives.all(axis=0)]])


def learn_parity(X, y):
    # Each column is one integer, a bit for each row. We look for columns whose XOR is y.
    n = X.shape[1]
    packed = np.packbits(np.vstack([X.T, y]).astype(np.uint8), axis=1)
    basis = {}
    for i, row in enumerate(packed):
        column, used = int.from_bytes(row.tobytes(), "big"), 1 << i
        while column.bit_length() in basis:
            other, its_columns = basis[column.bit_length()]
            column, used = column ^ other, used ^ its_columns
        if column:
            basis[column.bit_length()] = column, used
    return [used >> i & 1 for i in range(n)]


def erm(H, X, y):
    ones = np.bincount(X, weights=y, minlength=H.shape[1])
    zeros = np.bincount(X, minlength=H.shape[1]) - ones
    return int(np.argmin(H @ (zeros - ones)))


def realizable_sample_size(class_size, eps, delta):
    return math.ceil((math.log(class_size) + math.log(1 / delta)) / eps)


def agnostic_sample_size(class_size, eps, delta, loss_range):
    return math.ceil(2 * loss_range**2 / eps**2 * (math.log(2 * class_size) + math.log(1 / delta)))
