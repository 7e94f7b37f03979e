import math


def learn_from_oracle(oracle, n, eps, delta):
    # A union bound over the 2n literals: any that is wrong on eps / 2n of the examples is exposed.
    literals = 2 * n
    X, y = oracle(math.ceil(literals * math.log(literals / delta) / eps))
    negatives = X[y == 0]
    ones = negatives.sum(axis=0)
    plain = [i + 1 for i in range(n) if ones[i] == 0]
    return plain + [-(i + 1) for i in range(n) if ones[i] == len(negatives)]
