"""Makes a learner's own randomness a function of the seed that comes with each call."""

import random
from typing import Any

import numpy.random
from numpy.random import bit_generator

_seed_python, _seed_numpy = random.seed, numpy.random.seed
_seed_instance = random.Random.seed
_calls_seed = 0
_generators_made = 0


def _entropy(bits: int = 128) -> int:
    global _generators_made
    _generators_made += 1
    return _calls_seed << 64 | _generators_made


def _seed_unseeded(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_instance(self, _entropy() if a is None else a, version)


def install() -> None:
    """Replaces the system entropy behind `default_rng()`, `random.Random()` and `seed()`."""
    setattr(bit_generator, "randbits", _entropy)  # noqa: B010 (absent from NumPy's stubs)
    setattr(random.Random, "seed", _seed_unseeded)  # noqa: B010
    random.seed = getattr(_seed_python, "__self__").seed  # noqa: B009


def reseed(seed: int) -> None:
    global _calls_seed, _generators_made
    _calls_seed, _generators_made = seed, 0
    _seed_python(seed)
    _seed_numpy(seed & 0xFFFFFFFF)
