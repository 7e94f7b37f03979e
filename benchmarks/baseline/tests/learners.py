"""The same suite for `otter check`, cut to 100 trials and 2,000 points."""

from otter.test_files import test_case
from pac_trials import elim_trial, erm_trial, parity_trial, passes

OK_FORMAT = False
name = "learners"


@test_case(points=75)
def test_learners(elim, learn_parity, erm):
    for trial, learner in ((elim_trial, elim), (parity_trial, learn_parity), (erm_trial, erm)):
        assert passes(trial, learner, 100, 2000)
