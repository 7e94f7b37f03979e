"""What an instructor writes today: fixed trials, a holdout, vectorised NumPy, one process."""

import math

import numpy as np

EPS = DELTA = 0.1
N, HYPOTHESES, POINTS = 20, 64, 32
BIASES = (0.5, 0.2, 0.05, 0.9)
NOISES = (0.0, 0.1, 0.25, 0.4)


def _boolean_trial(rng, bias, holdout, m, target, label, learner):
    X = (rng.random((m, N)) < bias).astype(np.int64)
    fresh = rng.random((holdout, N), dtype=np.float32) < bias
    return np.mean(label(learner(X, label(target, X)), fresh) != label(target, fresh)) <= EPS


def _disjunction(literals, X):
    literals = np.fromiter(literals, int)
    return (X[:, abs(literals) - 1] == (literals > 0)).any(axis=1).astype(np.int64)


def _parity(bits, X):
    return np.bitwise_xor.reduce(X[:, np.flatnonzero(bits)], axis=1).astype(np.int64)


def elim_trial(rng, scenario, holdout, learner):
    m = math.ceil((N * math.log(3) - math.log(DELTA)) / EPS)
    target = (rng.permutation(N)[:3] + 1) * rng.choice([-1, 1], 3)
    return _boolean_trial(rng, BIASES[scenario], holdout, m, target, _disjunction, learner)


def parity_trial(rng, scenario, holdout, learner):
    m = math.ceil((N * math.log(2) - math.log(DELTA)) / EPS)
    return _boolean_trial(
        rng, BIASES[scenario], holdout, m, rng.integers(0, 2, N), _parity, learner
    )


def erm_trial(rng, scenario, holdout, learner):
    m = math.ceil(2 / EPS**2 * math.log(2 * HYPOTHESES / DELTA))
    H = rng.integers(0, 2, (HYPOTHESES, POINTS))
    chance_of_one = abs(H[rng.integers(HYPOTHESES)] - NOISES[scenario])
    X = rng.integers(0, POINTS, m)
    y = (rng.random(m) < chance_of_one[X]).astype(np.int64)
    errors = abs(H - chance_of_one).mean(axis=1)
    return errors[int(learner(H, X, y))] <= errors.min() + EPS


def passes(trial, learner, trials, holdout):
    """Whether every scenario fails less often than halfway between δ and 2δ."""
    rng = np.random.default_rng(0)
    return all(
        sum(not trial(rng, scenario, holdout, learner) for _ in range(trials))
        <= 1.5 * DELTA * trials
        for scenario in range(4)
    )
