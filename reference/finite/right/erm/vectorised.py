def erm(H, X, y):
    return (H[:, X] != y).mean(axis=1).argmin()
