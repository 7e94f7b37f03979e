import numpy as np
import pytest
from scipy import stats

from grader import Rng
from grader.theory.distributions import Finite, Product

N = 20_000


def fits(values, probabilities):
    counts = np.bincount(values, minlength=len(probabilities))
    return stats.chisquare(counts, len(values) * np.array(probabilities)).pvalue > 1e-4


def test_each_method_has_the_distribution_that_it_claims():
    rng = Rng(b"key")
    assert stats.kstest(rng.uniform(2, 5, size=N), stats.uniform(2, 3).cdf).pvalue > 1e-4
    assert stats.kstest([rng.uniform() for _ in range(2000)], "uniform").pvalue > 1e-4
    assert fits(rng.integers(-1, 2, size=N) + 1, [1 / 3] * 3)
    assert fits([rng.integers(0, 5) for _ in range(2000)], [0.2] * 5)
    assert fits(rng.bits((N, 3)) @ [1, 2, 4], [1 / 8] * 8)
    assert fits(rng.coins(0.3, N), [0.7, 0.3])
    assert fits(rng.categorical(np.array([1, 2, 5]), N), [1 / 8, 2 / 8, 5 / 8])
    assert fits([rng.permutation(3)[0] for _ in range(2000)], [1 / 3] * 3)
    assert fits(Finite(np.arange(2), [3, 1]).sample(rng, N), [0.75, 0.25])
    mixture = Product(np.array([[0, 0.5], [1, 0.5]]), [1, 3])
    assert fits(mixture.sample(rng, N) @ [2, 1], [1 / 8, 1 / 8, 3 / 8, 3 / 8])


def test_what_is_impossible_is_never_drawn():
    rng = Rng(b"key")
    assert (rng.coins(np.array([0.0, 1.0]), (300_000, 2)) == [0, 1]).all()
    assert set(rng.categorical(np.array([0, 1, 0, 1, 0]), N)) == {1, 3}


@pytest.mark.parametrize("weights", [[0, 0], [-1, 2], [1], [np.nan, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights"):
        Finite(np.arange(2), weights)
