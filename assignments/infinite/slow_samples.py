"""Samples that keep the promised radius and margin, and on which a perceptron is slow.

Each is the slowest that simulated annealing found for one kind of perceptron, and none is proved to
be the worst. Coordinates count steps of 1/64. The first takes two values, one for each label, with
the boundary half-way between them. The order of the rows matters.
"""

# fmt: off
SLOW_SAMPLES: list[list[tuple[int, ...]]] = [
    # Going round the rows in order: 1,050 passes.
    [
        (59, 18, -7, 14), (59, -10, 0, 17), (59, 1, 0, -11), (59, -20, 0, -4), (63, 9, 2, 3),
        (63, 10, -2, 3), (63, 10, -2, 3), (63, 3, -3, 9), (63, -8, 0, -3), (63, 4, -4, 9),
        (63, -10, -2, 3), (63, -4, -4, 8), (63, 10, -1, 2), (59, 5, -14, 19), (59, 10, -8, -20),
        (59, -20, 0, -4),
    ],
    # Going round the rows in order: 2,832 updates.
    [
        (63, 0, -3, -4, -3, -4), (63, 0, -6, -8, -2, 1), (63, 0, -8, -5, 5, 0),
        (63, -7, -4, 4, 3, 4), (63, 0, -5, 4, 8, 0), (63, 0, 0, 6, 9, 0), (63, 3, -1, 1, 10, 0),
        (63, 6, 9, 0, 1, 0), (63, 7, 6, 6, 0, 0), (63, 3, -4, -4, -4, 8), (59, 0, 22, 3, 0, 8),
        (59, 9, 4, 0, -13, 18), (59, 1, 7, 0, 23, 0), (59, 2, -22, 1, -3, 10), (59, 0, 2, 24, 0, 0),
        (59, -2, -1, -22, -3, 9), (59, 16, -10, 1, 3, -9), (59, 14, 15, 1, -4, -10),
        (59, -11, -17, 2, 13, 5), (59, -10, 22, 0, 3, 1),
    ],
    # Updating on the first mistake, and starting again: 3,007 updates.
    [
        (63, 0, -9, 0, -3, -4), (63, 1, -2, 3, -1, 10), (63, 0, 0, 0, -2, 10), (63, 6, 0, 5, 4, 3),
        (59, -1, 0, 0, 0, -24), (59, -1, 0, 0, -23, 7), (59, 24, -2, 1, 3, 1),
        (59, 5, 5, -1, 10, 21), (59, 0, 0, 24, 3, 2), (63, 7, 0, 4, 2, 0), (63, 9, 0, 6, -1, 0),
        (63, 9, 1, 6, -1, 0), (63, 11, 2, 1, 0, 0), (63, 4, 5, 6, -3, 5), (63, 5, 8, 3, 2, 1),
        (59, 10, -17, -5, -5, -11),
    ],
    # Updating on the worst mistake: 1,079 updates.
    [
        (20, -60, -1), (20, -60, -2), (16, -61, -3), (16, 61, 1), (20, 60, 3), (20, 39, 46),
        (20, 60, 4), (20, 60, -2),
    ],
    # Updating on all the mistakes at once: 1,411 passes.
    [(45, 42), (49, -41), (45, -45), (45, 45)],
    # The two rows take turns, however mistakes are chosen: 1,011 updates.
    [(0, 63), (4, 63)],
]
SLOW_FROM_A_RANDOM_START: list[tuple[int, ...]] = [
    # Going round the rows in order: over 1,000 passes from about 7 starts in 10.
    (59, -12, -20, 6), (59, 19, -6, 12), (59, -12, 0, 21), (59, -1, 0, -11), (63, 8, 5, 5),
    (63, -1, 0, 10), (63, 6, -3, 9), (63, 5, -4, 9), (63, -9, -3, 5), (63, 2, -3, -10),
    (63, -1, -5, 9), (63, 6, 8, -2), (63, 9, 4, 5), (59, 18, -15, 7), (59, -24, -1, 3),
    (59, -8, -8, 22),
]
# fmt: on
