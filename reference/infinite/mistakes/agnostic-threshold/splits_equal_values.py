# caught by: pac, adversary
# hint: equal-values
import numpy as np


def erm_threshold(x, y):
    order = np.lexsort((y, x))
    extra = np.append(0, np.cumsum(2 * y[order] - 1))
    return np.append(x[order], np.inf)[extra.argmin()]
