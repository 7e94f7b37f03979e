# caught by: exact, adversary
# hint: no-positive-examples
def learn_rectangle(X, y):
    P = X[y == 1]
    return P[:, 0].min(), P[:, 0].max(), P[:, 1].min(), P[:, 1].max()
