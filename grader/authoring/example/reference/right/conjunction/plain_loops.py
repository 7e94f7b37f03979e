def learn_conjunction(X, y):
    held = [1] * X.shape[1]
    for row, label in zip(X, y, strict=True):
        if label == 1:
            held = [kept & bit for kept, bit in zip(held, row, strict=True)]
    return held
