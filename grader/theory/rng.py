"""Random draws that are the same on every Python, NumPy and platform.

NumPy may change what a `Generator` method returns, and its bit generators can be run backwards
from their output, which a learner sees. So the bits here come from SHAKE-128 under a key, and
become values by exact integer and IEEE arithmetic alone.
"""

import math
from collections.abc import Sequence
from hashlib import shake_128
from typing import TypeVar, overload

import numpy as np

from grader.theory.arrays import Array

T = TypeVar("T")
Shape = int | tuple[int, ...]

COIN_STEPS = 2**16
"""`Rng.coins` rounds a probability to a multiple of 1/COIN_STEPS."""
_BITS_OF_BYTE = np.arange(256, dtype=np.int64)[:, None] >> np.arange(7, -1, -1) & 1


class Rng:
    """A stream of draws determined by `key`. Integer arrays are int64, real ones float64."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._requests = 0

    def _bytes(self, count: int) -> bytes:
        self._requests += 1
        return shake_128(self._key + self._requests.to_bytes(8, "little")).digest(count)

    def _words(self, size: Shape, dtype: str, width: int) -> Array:
        count = math.prod(size) if isinstance(size, tuple) else size
        return np.ndarray(size, dtype, self._bytes(count * width))

    def spawn(self) -> "Rng":
        """An independent stream."""
        return Rng(self._bytes(32))

    @overload
    def uniform(self, low: float = 0.0, high: float = 1.0) -> float: ...
    @overload
    def uniform(self, low: float = 0.0, high: float = 1.0, *, size: Shape) -> Array: ...
    def uniform(
        self, low: float = 0.0, high: float = 1.0, *, size: Shape | None = None
    ) -> float | Array:
        """Reals in [low, high)."""
        if size is None:
            return low + (high - low) * ((int.from_bytes(self._bytes(8), "little") >> 11) / 2**53)
        return low + (high - low) * ((self._words(size, "<u8", 8) >> np.uint64(11)) / 2.0**53)

    @overload
    def integers(self, low: int, high: int) -> int: ...
    @overload
    def integers(self, low: int, high: int, *, size: Shape) -> Array: ...
    def integers(self, low: int, high: int, *, size: Shape | None = None) -> int | Array:
        """Whole numbers in [low, high). For arrays the range is at most 2**63 wide."""
        span = int(high - low)
        if span <= 0:
            raise ValueError(f"there is no whole number in [{low}, {high})")
        if size is None:
            width = span.bit_length() // 8 + 9
            return int(low) + int.from_bytes(self._bytes(width), "little") % span
        return (self._words(size, "<u8", 8) % np.uint64(span)).astype(np.int64) + low

    def bits(self, size: Shape) -> Array:
        """Fair 0/1 values."""
        count = math.prod(size) if isinstance(size, tuple) else size
        packed = self._words((count + 7) // 8, "u1", 1)
        return _BITS_OF_BYTE.take(packed, axis=0).ravel()[:count].reshape(size)

    def coins(self, p: float | Array, size: Shape) -> Array:
        """0/1 values that are 1 with probability `p`, which is broadcast to `size`."""
        return self.below(np.rint(p * COIN_STEPS), size)

    def below(self, steps: Array, size: Shape) -> Array:
        """Like `coins`, for probabilities that are already counted in 1/COIN_STEPS."""
        return (self._words(size, "<u2", 2) < steps).astype(np.int64)

    def categorical(self, weights: Array, size: Shape) -> Array:
        """Indices into `weights`, in proportion to them."""
        edges = weights.cumsum(dtype=np.float64)
        edges *= 2.0**32 / edges[-1]
        chosen: Array = np.rint(edges).searchsorted(self._words(size, "<u4", 4), side="right")
        return chosen

    def permutation(self, n: int) -> Array:
        return self._words(n, "<u8", 8).argsort(kind="stable")

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integers(0, len(options))]
