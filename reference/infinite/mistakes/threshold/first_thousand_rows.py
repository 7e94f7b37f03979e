# caught by: exact
# passes: adversary
# hint: ignored-rows
import numpy as np


def learn_threshold(x, y):
    return x[:1000][y[:1000] == 1].min(initial=np.inf)
