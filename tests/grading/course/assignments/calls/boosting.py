import numpy as np

from grader import Callback, Problem, Wrong, answers

problem = Problem("Boosting")


def weak_learner(X, y, weights):
    stumps = [(theta, sign) for theta in [-1, *X] for sign in (1, -1)]
    theta, sign = min(stumps, key=lambda s: weights @ (np.where(s[0] < X, s[1], -s[1]) != y))
    return lambda points: np.where(points > theta, sign, -sign)


def play(student, X, y):
    voted = student.adaboost(X, y, Callback(weak_learner, cap=40), rounds=40)
    return answers.integers(answers.predictor(voted)(X), -1, 1, len(X))


def verify(labels, X, y):
    if (labels != y).any():
        raise Wrong("It does not fit the sample.")


@problem.function(
    play=play,
    verify=verify,
    axes=("rows", "rows"),
    legal=lambda X, y: y.all() and len(set(X)) == len(X),
)
def adaboost(X, y, weak_learner, rounds):
    """Return a function from points to ±1."""


@adaboost.cases(5)
def interval(rng, s):
    """No one stump fits."""
    X = rng.permutation(8) + 0.5
    return X, np.where(abs(X - 4) < 2, 1, -1)
