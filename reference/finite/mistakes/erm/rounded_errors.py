# caught by: exact
def erm(H, X, y):
    return (H[:, X] != y).mean(1).round(3).argmin()
