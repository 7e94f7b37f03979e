"""A suite as instructors write them, with each habit on which gradescope-utils' runner slips."""

import functools
import unittest

import numpy as np
import solution
from gradescope_utils.autograder_utils.decorators import (
    hide_errors,
    leaderboard,
    number,
    partial_credit,
    tags,
    visibility,
    weight,
)
from gradescope_utils.autograder_utils.files import check_submitted_files
from solution import echo


def wrapped(test):
    return functools.wraps(test)(lambda self: test(self))


class Basics(unittest.TestCase):
    @weight(1)
    def test_files(self):
        self.assertEqual(check_submitted_files(["solution.py", "other.py"]), ["other.py"])

    @weight(2)
    @number("7.1")
    @tags("types")
    def test_types(self):
        """Values keep their types."""
        for value in ((1, [2.5, None]), {1: {"a"}}, b"x", 1j, np.float32(2), 3**99):
            self.assertEqual(repr(echo(value=value)), repr(value))
        self.assertEqual(echo(np.eye(2, dtype=bool)).dtype, bool)

    @weight(3)
    @visibility("after_published")
    def test_raises(self):
        with self.assertRaisesRegex(ValueError, "negative"):
            solution.root(-1)

    @weight(1)
    def test_any_exception(self):
        self.assertRaises(Exception, solution.root, -1)  # noqa: B017

    @weight(4)
    def test_subtests(self):
        for n in (4, 9):
            with self.subTest(n=n):
                self.assertEqual(solution.root(n) ** 2, n)

    @weight(1)
    @hide_errors("No details")
    def test_hidden_errors(self):
        print("private input")
        self.assertEqual(solution.root(49), 7)

    @wrapped
    @partial_credit(5)
    def test_partial(self, set_score=None):
        if solution.root(4) == 2:
            set_score(np.int64(3) if solution.root(9) != 3 else 50)

    @partial_credit(1)
    def test_nan(self, set_score=None):
        set_score(solution.root(1))

    @weight(9)
    @unittest.skip("not this term")
    def test_skipped(self):
        self.fail()

    @leaderboard("speed", "asc")
    def test_board(self, set_leaderboard_value=None):
        set_leaderboard_value(solution.root(1))


class SetUp(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.value = solution.root(16)

    def tearDown(self):
        self.assertEqual(self.value, 4)

    @weight(2)
    def test_shared(self):
        self.assertEqual(self.value, 4)
