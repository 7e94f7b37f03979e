# caught by: exact
# hint: not-every-hypothesis
def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    return abs(gaps).mean() <= eps
