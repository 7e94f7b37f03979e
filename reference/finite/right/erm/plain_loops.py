def erm(H, X, y):
    best, fewest = None, float("inf")
    X, y = X.tolist(), y.tolist()
    for j in range(len(H)):
        labels = H[j].tolist()
        mistakes = 0
        for i in range(len(X)):
            if labels[X[i]] != y[i]:
                mistakes += 1
        if mistakes <= fewest:
            best, fewest = j, mistakes
    return best
