# caught by: exact, adversary
# hint: from-one
def erm(H, X, y):
    return (H[:, X] != y).sum(1).argmin() + 1
