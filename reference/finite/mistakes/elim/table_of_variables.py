# caught by: exact
# passes: adversary
# hint: too-wide
import numpy as np

NUMBERS = np.arange(1, 300)


def elim(X, y):
    negatives = X[y == 0]
    plain = [i for i, true in zip(NUMBERS, negatives.any(axis=0), strict=False) if not true]
    return plain + [-i for i, true in zip(NUMBERS, negatives.all(axis=0), strict=False) if true]
