import numpy as np


def is_sigma_algebra(events):
    # Outcomes that no event separates form an atom, and every union of atoms must be an event.
    return len(events) == 2 ** len(set(map(tuple, events.T)))


def is_probability_measure(events, chances):
    blocks = np.unique(events, axis=1)
    single = blocks.sum(axis=1) == 1
    masses = chances[single] @ blocks[single]
    return np.all(masses >= 0) & (masses.sum() == 1) & np.allclose(blocks @ masses, chances)
