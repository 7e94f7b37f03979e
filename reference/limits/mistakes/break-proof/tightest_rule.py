# caught by: exact
# hint: one-side
import math


def break_proof(eps, delta, m):
    inner = 1.001 * eps
    rule = [
        (low, high, high)
        for low in (-math.inf, 0.2, 0.4)
        for high in (0.6, 0.8, math.inf)
    ]
    return [0.2, 0.4, 0.6, 0.8], [0.5 - inner, inner, inner, 0.5 - inner], 0.5, rule
