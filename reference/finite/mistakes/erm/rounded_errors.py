# caught by: exact
# passes: adversary
def erm(H, X, y):
    return (H[:, X] != y).mean(1).round(3).argmin()
