import numpy as np
from scipy.optimize import linprog


def learn_halfspace(X, y):
    signed = np.column_stack([X, -np.ones(len(X))]) * (2 * y - 1)[:, None]
    signed = np.unique(signed, axis=0)
    found = linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(signed)), bounds=(None, None))
    return found.x[:-1], found.x[-1]
