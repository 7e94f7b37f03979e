# caught by: pac, adversary
# hint: repeats-dropped
import numpy as np


def erm(H, X, y):
    labels = dict(zip(X.tolist(), y.tolist()))
    return (H[:, list(labels)] != np.array(list(labels.values()))).sum(1).argmin()
