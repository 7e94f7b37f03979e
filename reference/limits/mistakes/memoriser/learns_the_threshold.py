# caught by: exact
# hint: generalises
def memorise(x, y):
    return [(x[y == 1].min(), 1)] if y.any() else []
