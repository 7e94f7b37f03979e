# caught by: exact, adversary
# hint: skipped-hypothesis
def erm(H, X, y):
    errors = (H[:, X] != y).sum(1)
    return min(range(len(H) - 1), key=errors.__getitem__, default=0)
