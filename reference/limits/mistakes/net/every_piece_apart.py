# caught by: exact
# hint: too-many-points
import numpy as np


def quarter_net(low, high, mass, eps):
    steps = np.ceil(4 * mass / eps).astype(int)
    return np.concatenate([np.linspace(a, b, k + 1) for a, b, k in zip(low, high, steps)])
