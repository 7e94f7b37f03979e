def two_concepts(eps, delta, m):
    # One point cannot be shared between the concepts, so just over eps is enough.
    return (1 - eps - 1e-9, eps + 1e-9), (True, True), (True, False)


def two_concept_sample_size(eps, delta):
    m, failure = 0, 0.5
    while failure > delta:
        m, failure = m + 1, failure * (1 - 4 * eps)
    return m
