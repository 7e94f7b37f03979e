"""Copied in as test_stack.py. Habits of suites that were written to run in one process."""

import contextlib
import copy
import io
import os
import tempfile
import unittest
from unittest import mock

import numpy as np
import stack
from gradescope_utils.autograder_utils.decorators import visibility, weight
from stack import LIMIT, Empty, Stack
from support_code import filled

SHARED = Stack()


class Objects(unittest.TestCase):
    @weight(1)
    @visibility("visible")
    def test_state(self):
        made = filled(1, 2)
        self.assertEqual((made.pop(), len(made), made.items), (2, 1, [1]))
        made.label = "mine"
        self.assertEqual(str(made), "mine [1]")
        self.assertIsInstance(made, Stack)
        self.assertIs(made.push(5), made)
        self.assertFalse(hasattr(made, "peek") or SHARED or isinstance(3, Stack))

    @weight(1)
    def test_protocols(self):
        self.assertEqual(list(filled(1, 2)), [1, 2])
        self.assertIn(2, filled(1, 2))
        self.assertEqual(filled(1) + filled(2), filled(1, 2))
        self.assertNotEqual(filled(1), filled(2))
        self.assertEqual(copy.deepcopy(filled(3)).items, [3])
        self.assertEqual([next(count) for count in [stack.naturals()] * 3], [0, 1, 2])

    @weight(1)
    def test_own_exception(self):
        with self.assertRaisesRegex(Empty, "nothing to pop") as caught:
            Stack().pop()
        self.assertEqual(caught.exception.size, 0)
        self.assertRaises(IndexError, Stack().pop)
        self.assertRaises(np.linalg.LinAlgError, stack.invert, np.zeros((2, 2)))

    @weight(1)
    def test_variables(self):
        self.assertEqual(LIMIT, 3)
        with mock.patch("stack.LIMIT", 1), self.assertRaises(OverflowError):
            filled(1, 2)
        self.assertEqual(len(filled(1, 2)), 2)

    @weight(1)
    def test_callbacks(self):
        class Mine(Exception):
            pass

        spy = mock.Mock(side_effect=[7, Mine])
        self.assertEqual(filled(1).map(spy), [7])
        self.assertRaises(Mine, filled(2).map, function=spy)
        spy.assert_called_with(2)
        self.assertEqual(filled(filled(4)).map(lambda inner: inner.pop()), [4])
        self.assertEqual(stack.total(n * n for n in range(4)), 14)

    @weight(1)
    def test_in_place_and_prints(self):
        numbers = [2, 1]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            stack.tidy(numbers)
        self.assertEqual((numbers, printed.getvalue()), ([1, 2], "tidied\n"))

    @weight(1)
    def test_data_files(self):
        beside = os.path.join(os.path.dirname(__file__), "data", "numbers.txt")
        with open("data/numbers.txt") as file, tempfile.TemporaryDirectory() as folder:
            with open(f"{folder}/twice.txt", "w") as twice:
                twice.write(file.read() * 2)
            paths = ["data/numbers.txt", beside, twice.name]
            self.assertEqual([stack.add_up(path) for path in paths], [7, 7, 14])


class InOrder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.made = Stack()

    @weight(1)
    def test_1_push(self):
        self.assertEqual(len(self.made.push("a")), 1)

    @weight(1)
    def test_2_pop(self):
        self.assertEqual(self.made.pop(), "a")

    @weight(1)
    def test_3_new(self):
        self.assertAlmostEqual(stack.total([0.1, 0.2]), 0.3)
