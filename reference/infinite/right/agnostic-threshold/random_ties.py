import random
from collections import Counter


def erm_threshold(x, y):
    lead = Counter()
    for value, label in zip(x.tolist(), y.tolist(), strict=True):
        lead[value] += 2 * label - 1
    extra, scored = 0, [(0, 0.0)]
    for value in sorted(lead):
        extra += lead[value]
        scored.append((extra, value + 1e-9))
    least = min(scored)[0]
    return random.choice([theta for extra, theta in scored if extra == least])
