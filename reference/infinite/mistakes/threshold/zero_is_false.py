# caught by: exact, adversary
# hint: constant-classifier
def learn_threshold(x, y):
    positives = x[y == 1]
    return positives.min() if positives.any() else 2
