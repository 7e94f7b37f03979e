def elim(X, y):
    n = X.shape[1]
    literals = list(range(1, n + 1)) + list(range(-1, -n - 1, -1))
    for i in range(len(X)):
        if y[i] == 0:
            for j in range(n):
                true_literal = j + 1 if X[i][j] == 1 else -(j + 1)
                if true_literal in literals:
                    literals.remove(true_literal)
    return literals
