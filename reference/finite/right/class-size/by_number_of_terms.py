import math


def count_disjunctions(n):
    return sum(math.comb(n, k) * 2**k for k in range(n + 1))


def count_parities(n):
    return sum(math.comb(n, k) for k in range(n + 1))


def count_literal_parities(n):
    return 2 * count_parities(n)


def count_labellings(n):
    return math.prod([2] * n)


def count_threshold_labellings(n):
    return (n - 1) + 2.0


def count_stored_halfspaces(d, bits):
    return (2**bits) ** d * 2**bits
