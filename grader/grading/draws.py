"""Every draw is a keyed function of (secret, assignment, problem, check, scenario, trial)."""

from collections.abc import Callable, Hashable
from hashlib import blake2b
from typing import Any, TypeVar

from grader.theory.rng import Rng

T = TypeVar("T")
Address = tuple[str, str, str, str, int]
"""(problem, kind of check, function, group or scenario, trial)."""


def fingerprint(secret: str) -> str:
    """Names a secret without giving it away."""
    return blake2b(secret.encode(), digest_size=8, person=b"fingerprint").hexdigest()


class Draws:
    """Hidden draws under `secret`, or public ones if it is None.

    Each `series` is another, independent set. With `cache_bytes`, what is drawn once is kept for
    the next submission, so one instance must serve only one version of one assignment.
    """

    def __init__(
        self, assignment: str, secret: str | None = None, *, series: int = 0, cache_bytes: int = 0
    ) -> None:
        self.fingerprint = None if secret is None else fingerprint(secret)
        self._key = blake2b(repr((secret, assignment, series)).encode(), digest_size=32).digest()
        self._cache: dict[Hashable, Any] = {}
        self._room: float = cache_bytes
        self.public: Draws = (
            self if secret is None else Draws(assignment, cache_bytes=cache_bytes // 2)
        )

    def start(self, address: Address) -> tuple[Rng, int]:
        """The stream for one trial, and a seed for the learner that says nothing about it."""
        digest = blake2b(repr(address).encode(), key=self._key, digest_size=40).digest()
        return Rng(digest[:32]), int.from_bytes(digest[32:], "little")

    def make(self, address: Address, build: Callable[[Rng, int], tuple[T, float]]) -> T:
        """The value of `build(rng, seed)`, which also returns that value's size in bytes."""
        if address in self._cache:
            known: T = self._cache[address]
            return known
        value, size = build(*self.start(address))
        if size <= self._room:
            self._room -= size
            self._cache[address] = value
        return value
