import numpy as np


def erm_intervals(x, y, k):
    values, place = np.unique(x, return_inverse=True)
    cuts = np.concatenate([[-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]])
    total = np.append(0, np.bincount(place, 2 * y - 1).cumsum())
    # One layer for each change of label: up, down, up, down, ...
    layers, best = [], np.zeros(len(cuts))
    for change in range(2 * k):
        layers.append(best + (total if change % 2 else -total))
        best = np.maximum.accumulate(layers[-1])
    chosen = [len(cuts) - 1]
    for layer in reversed(layers):
        chosen.append(layer[: chosen[-1] + 1].argmax())
    return cuts[chosen[:0:-1]].reshape(k, 2)
