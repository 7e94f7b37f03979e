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


def learn_literal_parity(X, y):
    return learn_parity(np.column_stack([X, np.ones_like(y)]), y)


def erm_with_loss(H, loss, X, y):
    return int(np.argmin(loss[H[:, X], y].sum(axis=1)))


def excess_loss_bound(class_size, m, delta, loss_range):
    return loss_range * math.sqrt(2 * (math.log(2 * class_size) - math.log(delta)) / m)


def learn_from_oracle(oracle, n, eps, delta):
    return elim(*oracle(realizable_sample_size(3**n, eps, delta)))


def count_disjunctions(n):
    return 3**n


def count_parities(n):
    return 2**n


def count_literal_parities(n):
    return 2 ** (n + 1)


def count_labellings(n):
    return 2**n


def count_threshold_labellings(n):
    return n + 1


def count_stored_halfspaces(d, bits):
    return 2 ** (bits * (d + 1))


def uniform_convergence_sample_size(class_size, eps, delta, loss_range):
    logs = math.log(2 * class_size) + math.log(1 / delta)
    return math.ceil(loss_range**2 / (2 * eps**2) * logs)
