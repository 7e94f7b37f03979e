# caught by: exact
# passes: adversary
# hint: ignored-rows
def erm(H, X, y):
    return (H[:, X[:-1]] != y[:-1]).sum(1).argmin()
