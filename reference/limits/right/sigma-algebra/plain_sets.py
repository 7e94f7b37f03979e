def as_sets(events):
    return [{i for i in range(len(row)) if row[i] == 1} for row in events]


def is_sigma_algebra(events):
    family, whole = as_sets(events), set(range(len(events[0])))
    for a in family:
        if whole - a not in family:
            return False
        for b in family:
            if a & b not in family:
                return False
    return whole in family


def is_probability_measure(events, chances):
    family = as_sets(events)
    for i, a in enumerate(family):
        if chances[i] < 0 or (len(a) == len(events[0]) and abs(chances[i] - 1) > 1e-9):
            return False
        for j, b in enumerate(family):
            if not a & b and abs(chances[family.index(a | b)] - chances[i] - chances[j]) > 1e-9:
                return False
    return True
