import math

import numpy as np


def quarter_net(low, high, mass, eps):
    levels = np.linspace(0, 1, math.ceil(4 / eps) + 1)[1:-1]
    below, above = np.zeros(len(levels)), np.ones(len(levels))
    for _ in range(45):
        middle = (below + above) / 2
        shares = (middle[:, None] - low) / np.maximum(high - low, 1e-300)
        reached = shares.clip(0, 1) @ mass >= levels
        below, above = np.where(reached, below, middle), np.where(reached, middle, above)
    return set(above)
