import math

from grader import Concepts, Line, Problem, bounds

problem = Problem("A model")
BOUND = bounds.Bound("m = (2/ε)·ln(2/δ)", lambda s: 2 / s.eps * math.log(2 / s.delta))


@problem.learner(Concepts(label=lambda theta, x: x >= theta), BOUND)
class Threshold:
    def fit(self, X, y):
        """Fit a threshold."""

    def predict(self, X):
        """Return labels."""


@Threshold.scenario()
def uniform(rng, s):
    """Points spread evenly."""
    return Line([0], [1]), rng.uniform(0.2, 0.8)
