def memorise(x, y):
    remembered = set()
    for i in range(len(x)):
        if y[i] == 1:
            remembered.add((x[i], x[i]))
    return remembered
