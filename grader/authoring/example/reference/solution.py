def learn_conjunction(X, y):
    return X[y == 1].all(axis=0)
