# caught by: exact
import math

import numpy as np


def quarter_net(low, high, mass, eps):
    high = np.where(np.isclose(low, high), low, high)
    levels = np.arange(1, math.ceil(4 / eps)) * eps / 4
    through = mass.cumsum()
    piece = through[:-1].searchsorted(levels)
    return high[piece] - (high - low)[piece] * (through[piece] - levels) / mass[piece]
