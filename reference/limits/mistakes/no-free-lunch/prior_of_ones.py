# caught by: exact
# hint: not-normalised
import itertools


def no_free_lunch(size):
    targets = list(itertools.product([0, 1], repeat=size))
    return [1 / size] * size, targets, [1] * len(targets)
