import random


def learn_threshold(x, y):
    low = max(x[y == 0], default=-0.5) + 1e-9
    high = min(x[y == 1], default=1.5)
    return random.choice([low, high, (low + high) / 2])
