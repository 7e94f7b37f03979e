# caught by: pac, adversary
# hint: over-the-reals
import numpy as np


def learn_parity(X, y):
    return np.rint(np.linalg.lstsq(X, y, rcond=None)[0]).astype(int) % 2
