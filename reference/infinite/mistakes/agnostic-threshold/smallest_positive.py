# caught by: exact, adversary
# hint: assumes-realizable
import numpy as np


def erm_threshold(x, y):
    return x[y == 1].min(initial=np.inf)
