import numpy as np


def learn_rectangle(X, y):
    if not y.any():
        return (1, 0, 1, 0)
    box = np.column_stack([X[y == 1].min(axis=0), X[y == 1].max(axis=0)])
    negatives = X[y == 0]
    for axis in (0, 1):
        other = negatives[:, 1 - axis]
        in_line = negatives[(box[1 - axis, 0] <= other) & (other <= box[1 - axis, 1]), axis]
        below, above = in_line[in_line < box[axis, 0]], in_line[in_line > box[axis, 1]]
        box[axis, 0] = np.nextafter(below.max(), np.inf) if len(below) else -np.inf
        box[axis, 1] = np.nextafter(above.min(), -np.inf) if len(above) else np.inf
    return box.ravel()
