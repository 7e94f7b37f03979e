# caught by: exact
# hint: one-direction
def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    return gaps.max() <= eps
