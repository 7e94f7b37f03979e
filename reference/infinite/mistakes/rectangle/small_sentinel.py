# caught by: exact, adversary
# hint: assumed-range
def learn_rectangle(X, y):
    P = X[y == 1]
    low, high = P.min(axis=0, initial=9999), P.max(axis=0, initial=-9999)
    return low[0], high[0], low[1], high[1]
