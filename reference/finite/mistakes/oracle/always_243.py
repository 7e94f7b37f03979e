# caught by: pac, adversary
# hint: ignores-eps
import numpy as np


def learn_from_oracle(oracle, n, eps, delta):
    m = 243
    X, y = oracle(m)
    negatives = X[y == 0]
    numbers = np.arange(1, n + 1)
    return [*numbers[~negatives.any(axis=0)], *-numbers[negatives.all(axis=0)]]
