# caught by: exact
# hint: not-quartered
import math

import numpy as np


def quarter_net(low, high, mass, eps):
    levels = np.arange(1, math.ceil(1 / eps)) * eps
    through = mass.cumsum()
    piece = through[:-1].searchsorted(levels)
    return high[piece] - (high - low)[piece] * (through[piece] - levels) / mass[piece]
