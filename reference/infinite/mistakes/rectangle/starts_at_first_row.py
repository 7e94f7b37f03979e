# caught by: exact, adversary
# hint: first-row
import numpy as np


def learn_rectangle(X, y):
    if not y.any():
        return None
    low = high = X[0]
    for point in X[y == 1]:
        low, high = np.minimum(low, point), np.maximum(high, point)
    return low[0], high[0], low[1], high[1]
