# caught by: exact
# passes: adversary
# hint: one-side-at-a-time
import math


def learn_rectangle(X, y):
    box = [math.inf, -math.inf, math.inf, -math.inf]
    for point in X[y == 1].tolist():
        for axis, value in enumerate(point):
            if value < box[2 * axis]:
                box[2 * axis] = value
            elif value > box[2 * axis + 1]:
                box[2 * axis + 1] = value
    return box
