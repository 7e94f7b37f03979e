# caught by: pac, adversary
# hint: assumes-realizable
def erm(H, X, y):
    return (H[:, X] == y).all(1).argmax()
