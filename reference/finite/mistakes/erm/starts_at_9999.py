# caught by: exact
# passes: adversary
# hint: large-counts
def erm(H, X, y):
    best, fewest = 0, 9999
    for j, mistakes in enumerate((H[:, X] != y).sum(axis=1)):
        if mistakes < fewest:
            best, fewest = j, mistakes
    return best
