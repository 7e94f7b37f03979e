import math

import numpy as np


def learn_from_oracle(oracle, n, eps, delta):
    # If negative examples are rare, "always true" will do. Otherwise wait for enough of them.
    _, y = oracle(math.ceil(8 / eps * math.log(2 / delta)))
    share = (y == 0).mean()
    if share < eps / 2:
        return [1, -1]
    wanted = (n * math.log(3) + math.log(2 / delta)) / eps * min(1, 2 * share)
    negatives = np.zeros((0, n), dtype=int)
    while len(negatives) < wanted:
        X, y = oracle(math.ceil(wanted))
        negatives = np.vstack([negatives, X[y == 0]])
    numbers = np.arange(1, n + 1)
    return [*numbers[~negatives.any(axis=0)], *-numbers[negatives.all(axis=0)]]
