# caught by: exact
# hint: too-heavy
import math


def break_proof(eps, delta, m):
    # A sample that misses either inner point lets the learner get that point wrong.
    inner = eps + 0.0005
    rule = [
        (low, high, 0.3 if low < 0.4 else 0.7 if high > 0.6 else 0.5)
        for low in (-math.inf, 0.2, 0.4)
        for high in (0.6, 0.8, math.inf)
    ]
    return [0.2, 0.4, 0.6, 0.8], [0.5 - inner, inner, inner, 0.5 - inner], 0.5, rule
