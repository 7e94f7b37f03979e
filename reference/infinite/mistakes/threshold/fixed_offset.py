# caught by: exact, adversary
# hint: fixed-step
def learn_threshold(x, y):
    return x[y == 0].max(initial=-1) + 1e-4
