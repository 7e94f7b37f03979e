def learn_parity(X, y):
    m, n = X.shape
    rows = [[X[i][j] for j in range(n)] + [y[i]] for i in range(m)]
    pivots = []
    for column in range(n):
        top = len(pivots)
        for i in range(top, m):
            if rows[i][column] == 1:
                rows[top], rows[i] = rows[i], rows[top]
                pivots.append(column)
                break
        else:
            continue
        for i in range(m):
            if i != top and rows[i][column] == 1:
                for j in range(n + 1):
                    rows[i][j] = (rows[i][j] + rows[top][j]) % 2
    answer = [0] * n
    for i, column in enumerate(pivots):
        answer[column] = rows[i][n]
    return answer
