import math

import numpy as np

from grader import Problem, Trial, Wrong, answers, bounds

problem = Problem("Halving")


class Opponent:
    """Contradicts the learner whenever some hypothesis that is left lets it. It keeps state."""

    def __init__(self):
        self.ruled_out = set()

    def label(self, H, x, guess):
        left = [j for j in range(len(H)) if j not in self.ruled_out]
        label = 1 - guess if any(H[j, x] != guess for j in left) else guess
        self.ruled_out |= {j for j in left if H[j, x] != label}
        return label


def play(student, H, points, opponent):
    learner, mistakes = student.Halving(H), 0
    for x in points:
        guess = answers.integer(learner.predict(x), 0, 1)
        label = opponent.label(H, x, guess)
        mistakes += guess != label
        learner.update(x, label)
    return mistakes


def verify(mistakes, H, points, opponent):
    if mistakes > math.log2(len(H)):
        raise Wrong(f"It made {mistakes} mistakes with {len(H)} hypotheses.")


@problem.function(
    play=play,
    verify=verify,
    axes=("hypotheses points", "rounds -> points", ""),
    bound=bounds.Bound("20 rounds", lambda s: 20),
)
class Halving:
    """Predicts by a majority of the hypotheses that have made no mistake."""

    def __init__(self, H):
        """H[j, x] is hypothesis j's label on point x."""

    def predict(self, x):
        """Return 0 or 1."""

    def update(self, x, y):
        """Learn that x has label y."""


@Halving.cases(20)
def lopsided(rng, s):
    """Each point is labelled 1 by one hypothesis."""
    return np.eye(30, dtype=int), rng.integers(0, 30, size=60), Opponent()


@Halving.scenario()
def random_class(rng, s):
    """Few hypotheses, so few mistakes."""
    H = np.eye(16, dtype=int)
    return Trial((H, rng.integers(0, 16, size=s.m), Opponent()), lambda made: made / 40)
