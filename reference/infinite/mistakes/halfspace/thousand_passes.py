# caught by: exact
# passes: adversary
# hint: stops-early
def learn_halfspace(X, y):
    a, theta = 0 * X[0], 0.0
    for _ in range(1000):
        clean = True
        for point, label in zip(X, y.tolist()):
            if miss := label - int(point @ a >= theta):
                a, theta, clean = a + miss * point, theta - miss, False
        if clean:
            break
    return a, theta
