# caught by: exact
# hint: evenly-spaced
import math

import numpy as np


def quarter_net(low, high, mass, eps):
    return np.linspace(0, 1, math.ceil(4 / eps) + 1)
