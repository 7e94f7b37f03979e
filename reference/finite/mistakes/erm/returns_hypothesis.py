# caught by: exact
# hint: not-a-row-number
def erm(H, X, y):
    return H[(H[:, X] != y).sum(1).argmin()]
