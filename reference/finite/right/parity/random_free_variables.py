import numpy as np


def learn_parity(X, y):
    n = X.shape[1]
    basis = {}
    for row in np.column_stack([X, y]).tolist():
        equation = int("".join(map(str, row)), 2)
        while equation.bit_length() in basis:
            equation ^= basis[equation.bit_length()]
        if equation:
            basis[equation.bit_length()] = equation
    coins = np.random.default_rng().integers(0, 2, n + 2).tolist()
    solution = 1
    for length in range(2, n + 2):
        bit = (basis[length] & solution).bit_count() % 2 if length in basis else coins[length]
        solution |= bit << (length - 1)
    return tuple(float(solution >> (n - i) & 1) for i in range(n))
