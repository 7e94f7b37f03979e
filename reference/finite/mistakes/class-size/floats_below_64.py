# caught by: exact
# hint: overflow
def count_disjunctions(n):
    return int(3.0**n) if n < 64 else 3**n


def count_parities(n):
    return 1 << n


def count_literal_parities(n):
    return 2 << n


def count_labellings(n):
    return 1 << n


def count_threshold_labellings(n):
    return len(range(n + 1))


def count_stored_halfspaces(d, bits):
    return 1 << (bits * d + bits)
