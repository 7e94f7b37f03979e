import numpy as np


def no_free_lunch(size):
    # Half of the functions are enough, as long as two points are sure to stay unseen.
    targets = np.arange(2**size)[:, None] >> np.arange(size) & 1 == 1
    if size > 2:
        targets = targets[targets.sum(axis=1) % 2 == 0]
    return np.full(size, 1 / size, np.float32), targets, np.ones(len(targets)) / len(targets)
