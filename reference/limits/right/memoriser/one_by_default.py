import numpy as np


def memorise(x, y):
    holes = np.sort(x[y == 0])
    lows = np.append(-np.inf, np.nextafter(holes, 2))
    highs = np.append(np.nextafter(holes, -1), np.inf)
    return np.column_stack([lows, highs])
