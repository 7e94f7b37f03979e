"""Copied in as test_shapes.py."""

import unittest

import shapes.plane
from gradescope_utils.autograder_utils.decorators import weight
from shapes import errors


class Shapes(unittest.TestCase):
    @weight(2)
    def test_dotted(self):
        corner = shapes.plane.corner(2)
        self.assertEqual((corner, corner.x), ((2, 2), 2))
        self.assertIsInstance(corner, shapes.plane.Point)
        self.assertRaises(errors.Negative, shapes.plane.corner, -1)
