# caught by: exact, adversary
# hint: no-positive-examples
def learn_rectangle(X, y):
    if not y.any():
        return -999, -999, -999, -999
    across, up = X[y == 1].T
    return across.min(), across.max(), up.min(), up.max()
