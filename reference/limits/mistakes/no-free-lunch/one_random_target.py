# caught by: exact
# hint: one-target
import random


def no_free_lunch(size):
    targets = [[random.randint(0, 1) for _ in range(size)]]
    return [1 / size] * size, targets, [1 / len(targets)] * len(targets)
