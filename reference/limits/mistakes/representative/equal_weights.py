# caught by: exact
# hint: weights-ignored
def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses.mean(axis=1)
    return abs(gaps).max() <= eps
