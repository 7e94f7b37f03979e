# caught by: exact, adversary
# hint: state
from collections import Counter
errors = Counter()


def erm(H, X, y):
    errors.update(dict(enumerate((H[:, X] != y).sum(1).tolist())))
    return min(range(len(H)), key=errors.__getitem__)
