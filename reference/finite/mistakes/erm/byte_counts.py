# caught by: exact, adversary
import numpy as np


def erm(H, X, y):
    return (H[:, X] != y).sum(1, dtype=np.uint8).argmin()
