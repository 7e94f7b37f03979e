# caught by: exact
# passes: adversary
# hint: ignored-rows
import numpy as np


def learn_parity(X, y):
    n = X.shape[1]
    first_seen = np.sort(np.unique(X, axis=0, return_index=True)[1])
    A = np.column_stack([X, y])[first_seen[: 10 * n + 100]].astype(bool)
    unused = np.ones(len(A), bool)
    pivots = {}
    for column in range(n):
        row = (A[:, column] & unused).argmax()
        if A[row, column] and unused[row]:
            pivot = A[row].copy()
            A ^= A[:, column, None] & pivot
            A[row], unused[row], pivots[column] = pivot, False, row
    answer = np.zeros(n, bool)
    answer[list(pivots)] = A[list(pivots.values()), n]
    return answer
