# caught by: exact, adversary
# hint: constant-classifier
def learn_threshold(x, y):
    return x[y == 1].min(initial=1.0)
