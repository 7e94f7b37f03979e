# caught by: exact, adversary
# hint: signed-labels
def erm(H, X, y):
    return ((2 * H[:, X] - 1) * y > 0).sum(1).argmax()
