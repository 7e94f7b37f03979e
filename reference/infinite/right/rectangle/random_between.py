import random

FAR = 1e9


def learn_rectangle(X, y):
    positives = [point for point, label in zip(X.tolist(), y, strict=True) if label]
    negatives = [point for point, label in zip(X.tolist(), y, strict=True) if not label]
    if not positives:
        return (FAR, FAR, FAR, FAR)
    box = [[min(values), max(values)] for values in zip(*positives, strict=True)]
    for axis, side in random.sample([(0, 0), (0, 1), (1, 0), (1, 1)], 4):
        sign, edge = 2 * side - 1, box[axis][side]
        low, high = box[1 - axis]
        gaps = [
            sign * (point[axis] - edge) for point in negatives if low <= point[1 - axis] <= high
        ]
        room = min((gap for gap in gaps if gap > 0), default=FAR)
        box[axis][side] += sign * room * random.choice([0, 0.5, 0.9])
    return (*box[0], *box[1])
