def learn_halfspace(X, y):
    m, d = X.shape
    a, theta = [0.0] * d, 0.0
    changed = True
    while changed:
        changed = False
        for i in range(m):
            score = 0.0
            for j in range(d):
                score += a[j] * X[i][j]
            step = 0.1 * (y[i] - (1 if score >= theta else 0))
            if step:
                for j in range(d):
                    a[j] += step * X[i][j]
                theta -= step
                changed = True
    return a, theta
