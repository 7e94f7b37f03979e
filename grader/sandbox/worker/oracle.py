"""The student's end of an example oracle. The grader draws the examples and counts them."""

from collections.abc import Callable
from operator import index
from typing import Any

from numpy import concatenate


class Oracle:
    """`oracle()` gives one labelled example (x, label); `oracle(k)` gives k of them as (X, y).

    The first request fetches `expected` examples, so that a learner which always draws the same
    number costs one round trip. Every example fetched is counted.
    """

    def __init__(self, fetch: Callable[[int], list[Any]], expected: int) -> None:
        self._fetch = fetch
        self._expected = expected
        self._points: Any = ()
        self._labels: Any = ()
        self.used = 0

    def __call__(self, count: int | None = None) -> tuple[Any, Any]:
        wanted = 1 if count is None else index(count)
        if wanted < 1:
            raise ValueError(f"the oracle cannot draw {wanted} examples")
        if (missing := wanted - len(self._labels)) > 0:
            points, labels = self._fetch(max(missing, self._expected - self.used))
            if len(self._labels):
                points = concatenate([self._points, points])
                labels = concatenate([self._labels, labels])
            self._points, self._labels = points, labels
        points, self._points = self._points[:wanted], self._points[wanted:]
        labels, self._labels = self._labels[:wanted], self._labels[wanted:]
        self.used += wanted
        return (points[0], int(labels[0])) if count is None else (points, labels)
