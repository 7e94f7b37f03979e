import random


def erm_intervals(x, y, k):
    lead = {}
    for value, label in zip(x.tolist(), y.tolist(), strict=True):
        lead[value] = lead.get(value, 0) + 2 * label - 1
    # State s has changed label s times, so odd states are inside an interval.
    states = [(0, 0, ())] + [(float("-inf"), 0, ())] * (2 * k)
    for value in sorted(lead):
        for s in range(2 * k, 0, -1):
            gain, _, changes = states[s - 1]
            moved = gain, random.random(), (*changes, value - 1e-9)
            gain, luck, changes = max(states[s], moved)
            states[s] = gain + s % 2 * lead[value], luck, changes
    changes = (*max(states)[2], 2)
    return set(zip(changes[::2], changes[1::2], strict=False))
