# caught by: exact
# hint: absolute-value-last


def is_representative(losses, weights, sample, eps):
    gaps = losses[:, sample].mean(axis=1) - losses @ weights
    return abs(min(gaps)) <= eps
