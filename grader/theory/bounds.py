"""Proved sample sizes. A pac check names one, so its size follows ε, δ and the problem's sizes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace


class Sizes(SimpleNamespace):
    """`eps`, `delta` and a problem's own sizes, as attributes.

    A scenario also gets its sample size `m`. A group of cases gets `case`, which counts from 0,
    so that it can cover a list of shapes for certain rather than by chance.
    """

    def replace(self, **changes: float) -> "Sizes":
        return Sizes(**{**vars(self), **changes})


@dataclass(frozen=True)
class Bound:
    """A theorem that covers every learner which the handout allows.

    `statement` is shown to students; `formula` gives the size before it is rounded up. With
    `excess`, ε bounds the error's excess over the best in the class, and feedback says so.
    """

    statement: str
    formula: Callable[[Sizes], float]
    excess: bool = False

    def size(self, sizes: Sizes) -> int:
        return math.ceil(self.formula(sizes))


def realizable(class_size: Callable[[Sizes], int]) -> Bound:
    """Covers every consistent learner over a finite class that holds the target."""
    return Bound(
        "m = (1/ε)·ln(|H|/δ), for any consistent learner of a finite class",
        lambda s: (math.log(class_size(s)) - math.log(s.delta)) / s.eps,
    )


def agnostic(
    class_size: Callable[[Sizes], int], loss_range: Callable[[Sizes], float] | None = None
) -> Bound:
    """Covers every empirical risk minimiser over a finite class, for a loss in [A, A + B]."""
    width = loss_range or (lambda s: 1.0)
    return Bound(
        f"m = (2{'B²' if loss_range else ''}/ε²)·ln(2|H|/δ), for any ERM over a finite class",
        lambda s: 2 * (width(s) / s.eps) ** 2 * (math.log(2 * class_size(s)) - math.log(s.delta)),
        excess=True,
    )
