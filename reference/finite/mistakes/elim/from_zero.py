# caught by: exact, adversary
# hint: from-zero
def elim(X, y):
    neg = X[y == 0]
    n = X.shape[1]
    return [j for j in range(n) if not neg[:, j].any()] + [-j for j in range(n) if neg[:, j].all()]
