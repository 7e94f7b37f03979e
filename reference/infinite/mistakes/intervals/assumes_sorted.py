# caught by: exact, adversary
# hint: assumes-sorted
import numpy as np


def erm_intervals(x, y, k):
    fresh = np.append(True, x[1:] != x[:-1])
    values, place = x[fresh], fresh.cumsum() - 1
    total = np.append(0, np.bincount(place, 2 * y - 1).cumsum())
    layers, best = [], np.zeros(len(total))
    for change in range(2 * k):
        layers.append(best + (total if change % 2 else -total))
        best = np.maximum.accumulate(layers[-1])
    cuts = [len(values)]
    for layer in reversed(layers):
        cuts.append(layer[: cuts[-1] + 1].argmax())
    pairs = [(a, b) for b, a in zip(cuts[1::2], cuts[2::2]) if a < b]
    return [(values[a], values[b - 1]) for a, b in pairs]
