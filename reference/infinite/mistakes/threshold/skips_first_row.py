# caught by: exact
# passes: adversary
# hint: ignored-rows
import numpy as np


def learn_threshold(x, y):
    return x[1:][y[1:] == 1].min(initial=np.inf)
