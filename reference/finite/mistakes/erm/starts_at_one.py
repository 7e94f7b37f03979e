# caught by: exact, adversary
# hint: starting-value
def erm(H, X, y):
    best, lowest = None, 1.0
    for j, error in enumerate((H[:, X] != y).mean(1)):
        if error < lowest:
            best, lowest = j, error
    return best
