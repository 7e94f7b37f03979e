# caught by: exact, adversary
# hint: assumed-range
FAR = 10**6 - 1


def learn_rectangle(X, y):
    across, up = X[y == 1].T
    return across.min(initial=FAR), across.max(initial=-FAR), up.min(initial=FAR), up.max(initial=-FAR)
