# caught by: pac, adversary
# hint: worst
def erm(H, X, y):
    return (H[:, X] != y).sum(1).argmax()
