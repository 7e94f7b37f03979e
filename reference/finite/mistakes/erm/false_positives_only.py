# caught by: exact, adversary
# hint: one-kind-of-mistake
def erm(H, X, y):
    return (H[:, X] > y).sum(1).argmin()
