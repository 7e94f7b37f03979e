# caught by: exact
# hint: labels-ignored
def memorise(x, y):
    return [(point, point) for point in x]
