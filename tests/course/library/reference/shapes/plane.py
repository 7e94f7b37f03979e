from collections import namedtuple

from .errors import Negative

Point = namedtuple("Point", "x y")


def corner(side):
    if side < 0:
        raise Negative
    return Point(side, side)
