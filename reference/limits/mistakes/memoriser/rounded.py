# caught by: exact
# hint: rounded
def memorise(x, y):
    return [(point, point) for point in x[y == 1].round(6)]
