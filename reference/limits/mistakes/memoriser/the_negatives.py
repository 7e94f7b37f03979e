# caught by: exact
# hint: labels-swapped
def memorise(x, y):
    return [(point, point) for point in x[y == 0]]
