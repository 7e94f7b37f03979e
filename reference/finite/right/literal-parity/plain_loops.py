def learn_literal_parity(X, y):
    width = len(X[0]) + 1
    rows = [[int(bit) for bit in x] + [1, int(label)] for x, label in zip(X, y, strict=True)]
    pivots = []
    for column in range(width):
        top = len(pivots)
        found = [r for r in range(top, len(rows)) if rows[r][column]]
        if not found:
            continue
        rows[top], rows[found[0]] = rows[found[0]], rows[top]
        for r in range(len(rows)):
            if r != top and rows[r][column]:
                for c in range(width + 1):
                    rows[r][c] = (rows[r][c] + rows[top][c]) % 2
        pivots.append(column)
    answer = [0] * width
    for r, column in enumerate(pivots):
        answer[column] = rows[r][width]
    return answer
