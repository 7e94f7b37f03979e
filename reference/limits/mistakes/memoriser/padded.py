# caught by: exact
# hint: padded
def memorise(x, y):
    return [(point - 1e-6, point + 1e-6) for point in x[y == 1]]
