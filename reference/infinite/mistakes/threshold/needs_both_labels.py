# caught by: exact, adversary
# hint: constant-classifier
def learn_threshold(x, y):
    return (x[y == 0].max() + x[y == 1].min()) / 2
