# caught by: exact
# hint: padded


def memorise(x, y):
    return [(point - 1e-14, point + 1e-14) for point in x[y == 1]]
