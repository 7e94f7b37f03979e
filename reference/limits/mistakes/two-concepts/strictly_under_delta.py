# caught by: exact
# hint: whole-bound


def two_concepts(eps, delta, m):
    return [4 * eps, 1 - 4 * eps], [0, 0], [1, 0]


def two_concept_sample_size(eps, delta):
    m = 0
    while (1 - 4 * eps) ** m / 2 >= delta:
        m += 1
    return m
