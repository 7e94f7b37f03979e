# caught by: pac, adversary
# hint: wrong-examples
import math


def learn_threshold(x, y):
    if y.min() == y.max():
        return -math.inf if y[0] else math.inf
    return (x[y == 0].mean() + x[y == 1].mean()) / 2
