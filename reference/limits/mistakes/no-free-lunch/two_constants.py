# caught by: exact
# hint: predictable-labels
def no_free_lunch(size):
    targets = [[0] * size, [1] * size]
    return [1 / size] * size, targets, [1 / len(targets)] * len(targets)
