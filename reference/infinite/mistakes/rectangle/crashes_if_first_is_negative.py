# caught by: exact, adversary
# hint: first-row
def learn_rectangle(X, y):
    box = None
    for i, (a, b) in enumerate(X.tolist()):
        if y[i] and i == 0:
            box = a, a, b, b
        elif y[i]:
            box = min(box[0], a), max(box[1], a), min(box[2], b), max(box[3], b)
    return box
