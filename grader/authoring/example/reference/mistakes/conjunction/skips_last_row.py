# caught by: exact
# passes: adversary
# hint: ignored-rows
def learn_conjunction(X, y):
    return X[:-1][y[:-1] == 1].all(axis=0)
