# caught by: exact
# hint: heavy-points
import itertools


def no_free_lunch(size):
    targets = list(itertools.product([0, 1], repeat=size))
    return [0.8] + [0.2 / (size - 1)] * (size - 1), targets, [1 / len(targets)] * len(targets)
