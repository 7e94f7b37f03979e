# caught by: exact, adversary
# hint: flipped
import math

import numpy as np


def learn_from_oracle(oracle, n, eps, delta):
    m = math.ceil((n * math.log(3) + math.log(1 / delta)) / eps)
    X, y = oracle(m)
    negatives = X[y == 0]
    numbers = np.arange(1, n + 1)
    return [*-numbers[~negatives.any(axis=0)], *numbers[negatives.all(axis=0)]]
