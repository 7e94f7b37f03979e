# caught by: exact, adversary
# hint: wrong-rows
def learn_rectangle(X, y):
    return X[:, 0].min(), X[:, 0].max(), X[:, 1].min(), X[:, 1].max()
