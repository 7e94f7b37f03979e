# caught by: exact, adversary
# hint: ties-kept
import numpy as np


def erm(H, X, y):
    errors = (H[:, X] != y).sum(1)
    return np.where(errors == errors.min())[0]
