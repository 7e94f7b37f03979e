"""The gradescope-utils suite. 915 trials tell δ from 2δ."""

import sys
import unittest

import solution
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
from pac_trials import elim_trial, erm_trial, parity_trial, passes

TRIALS, HOLDOUT = 915, 10_000


class Learners(unittest.TestCase):
    @weight(25)
    def test_elim(self):
        self.assertTrue(passes(elim_trial, solution.elim, TRIALS, HOLDOUT))

    @weight(25)
    def test_parity(self):
        self.assertTrue(passes(parity_trial, solution.learn_parity, TRIALS, HOLDOUT))

    @weight(25)
    def test_erm(self):
        self.assertTrue(passes(erm_trial, solution.erm, TRIALS, HOLDOUT))


if __name__ == "__main__":
    JSONTestRunner(sys.stdout).run(unittest.defaultTestLoader.loadTestsFromTestCase(Learners))
