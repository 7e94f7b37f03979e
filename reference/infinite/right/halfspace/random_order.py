import numpy as np


def learn_halfspace(X, y):
    if y.min() == y.max():
        return np.zeros(X.shape[1]), -np.inf if y[0] else np.inf
    signed = np.column_stack([X, np.ones(len(X))]) * np.where(y, 1, -1)[:, None]
    weights = np.random.randn(signed.shape[1])
    while len(wrong := np.flatnonzero(signed @ weights <= 0)):
        weights += signed[np.random.choice(wrong)]
    a = weights[:-1] / np.linalg.norm(weights[:-1])
    return a, (X[y == 1] @ a).min()
