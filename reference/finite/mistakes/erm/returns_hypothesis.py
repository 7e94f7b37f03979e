# caught by: exact, adversary
# hint: not-a-row-number
def erm(H, X, y):
    return H[(H[:, X] != y).sum(1).argmin()]
