# caught by: exact, adversary
# hint: python-2
def elim(X, y):
    neg = X[y == 0]
    n = X.shape[1]
    return [j + 1 for j in xrange(n) if not neg[:, j].any()] + [-j - 1 for j in xrange(n) if neg[:, j].all()]
