# caught by: exact
# passes: adversary
# hint: ignored-rows
def learn_rectangle(X, y):
    P = X[:-1][y[:-1] == 1]
    return (P[:, 0].min(), P[:, 0].max(), P[:, 1].min(), P[:, 1].max()) if len(P) else None
