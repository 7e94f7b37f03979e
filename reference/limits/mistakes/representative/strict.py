# caught by: exact
# hint: strict
def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    return abs(gaps).max() < eps
