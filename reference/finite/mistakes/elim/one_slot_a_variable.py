# caught by: exact, adversary
# hint: no-negative-examples
def elim(X, y):
    neg = X[y == 0]
    out = []
    for j in range(X.shape[1]):
        if not neg[:, j].any():
            out.append(j + 1)
        elif neg[:, j].all():
            out.append(-j - 1)
    return out
