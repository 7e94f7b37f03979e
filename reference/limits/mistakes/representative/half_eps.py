# caught by: exact
# hint: half-eps
def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    return abs(gaps).max() <= eps / 2
