# caught by: exact, adversary
# hint: state
def elim(X, y, dead=set()):
    for row in X[y == 0].tolist():
        dead.update(j if bit else -j for j, bit in enumerate(row, 1))
    n = X.shape[1]
    return [k for k in range(-n, n + 1) if k and k not in dead]
