import math

import numpy as np


def learn_from_oracle(oracle, n, eps, delta):
    # ELIM changes at most n + 1 times, and each of its hypotheses must pass a test of its own.
    test_size = math.ceil(math.log((n + 2) / delta) / eps)
    plain, negated = np.ones(n, dtype=bool), np.ones(n, dtype=bool)
    while True:
        X, y = oracle(test_size)
        negatives = X[y == 0]
        before = plain.sum() + negated.sum()
        plain &= ~negatives.any(axis=0)
        negated &= negatives.all(axis=0)
        if plain.sum() + negated.sum() == before:
            return np.concatenate([np.flatnonzero(plain) + 1, -np.flatnonzero(negated) - 1])
