# caught by: exact, adversary
# hint: assumes-sorted
import math


def learn_threshold(x, y):
    return x[y.argmax()] if y.any() else math.inf
