"""The student's end of what the grader lends for a trial: functions, iterators and oracles."""

from collections.abc import Callable
from numbers import Real
from typing import Any

from numpy import concatenate, ndarray


class Stream:
    """An iterator whose items come from the grader."""

    def __init__(self, fetch: Callable[[], Any]) -> None:
        self._fetch = fetch

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Any:
        return self._fetch()


class Oracle:
    """`oracle()` gives one labelled example (x, label); `oracle(k)` gives k of them as (X, y).

    The first request fetches `expected` examples, so that a learner which always draws the same
    number costs one round trip. Every example fetched is counted.
    """

    def __init__(self, fetch: Callable[[int], Any]) -> None:
        self._fetch = fetch
        self._points: Any = ()
        self._labels: Any = ()
        self.expected = 0
        self.used = 0

    def __call__(self, k: Any = None, *, count: Any = None) -> tuple[Any, Any]:
        asked = count if k is None else k
        wanted = 1 if asked is None else _how_many(asked)
        if (missing := wanted - len(self._labels)) > 0:
            points, labels = self._fetch(max(missing, self.expected - self.used))
            if len(self._labels):
                points = concatenate([self._points, points])
                labels = concatenate([self._labels, labels])
            self._points, self._labels = points, labels
        points, self._points = self._points[:wanted], self._points[wanted:]
        labels, self._labels = self._labels[:wanted], self._labels[wanted:]
        self.used += wanted
        return (points[0], int(labels[0])) if asked is None else (points, labels)


def _how_many(asked: Any) -> int:
    number: Any = asked.item() if isinstance(asked, ndarray) and asked.size == 1 else asked
    if not isinstance(number, Real):
        raise TypeError(f"the oracle draws a whole number of examples, not {asked!r}")
    if number < 1 or number % 1 != 0:
        raise ValueError(f"the oracle cannot draw {number} examples")
    return int(number)  # type: ignore[call-overload,no-any-return]
