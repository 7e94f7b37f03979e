# caught by: exact, adversary
# hint: order
def learn_rectangle(X, y):
    P = X[y == 1]
    return (*P.min(axis=0), *P.max(axis=0)) if len(P) else None
