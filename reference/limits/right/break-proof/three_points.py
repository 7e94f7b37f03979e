import numpy as np


def break_proof(eps, delta, m):
    inner = eps + 1e-9
    lows, highs = (-np.inf, 0.0), (0.5, 1.0, np.inf)
    rule = {(low, high, -np.inf if low < 0 else high) for low in lows for high in highs}
    return np.array([1, 0, 0.5]), np.array([1 - 2 * inner, inner, inner]), 0.5, rule
