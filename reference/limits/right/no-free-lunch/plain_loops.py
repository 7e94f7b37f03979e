def no_free_lunch(size):
    targets = [[]]
    for _ in range(size):
        targets = [[*target, label] for target in targets for label in (0, 1)]
    return [[1 / size for _ in range(size)], targets, [0.5**size for _ in targets]]
