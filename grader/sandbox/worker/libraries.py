"""Slow libraries that the fork server imports once, so that no check is charged for them.

The server is not confined, so student code may only choose from this list.
"""

import os
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

_SCIPY = "integrate interpolate linalg ndimage optimize signal sparse spatial special stats"
_PRELOADABLE = ("matplotlib.pyplot", *(f"scipy.{name}" for name in _SCIPY.split()))


def loaded() -> list[str]:
    return [name for name in _PRELOADABLE if name in sys.modules]


def preload(names: Iterable[str]) -> None:
    if missing := [name for name in _PRELOADABLE if name in names and name not in sys.modules]:
        with tempfile.TemporaryDirectory() as os.environ["MPLCONFIGDIR"]:
            for name in missing:
                with suppress(ImportError):
                    import_module(name)
