# caught by: exact
# hint: extreme-case
def count_disjunctions(n):
    return 3**n


def count_parities(n):
    return 2**n


def count_literal_parities(n):
    return 2 ** (n + 1)


def count_labellings(n):
    return 2**n


def count_threshold_labellings(n):
    return n - 1


def count_stored_halfspaces(d, bits):
    return 2 ** (bits * (d + 1))
