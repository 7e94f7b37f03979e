"""The student's standard streams: nothing to read, and prints kept in a small buffer."""

import io
import os
import sys
from contextlib import suppress
from typing import Any

MAX_OUTPUT = 64 << 20
KEPT = 100_000


class OutputFlood(BaseException):
    """Not an Exception, so that `except Exception` in a printing loop does not swallow it."""


class Prints(io.RawIOBase):
    def __init__(self) -> None:
        self._total = 0
        self._kept = bytearray()
        for descriptor in (0, 1, 2):
            null = os.open(os.devnull, os.O_RDWR)
            os.dup2(null, descriptor)
            os.close(null)
        self._text = io.TextIOWrapper(io.BufferedWriter(self), "utf-8", "backslashreplace", "\n")
        sys.stdout = sys.stderr = self._text
        sys.stdin = io.TextIOWrapper(io.BytesIO())

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stays open, since the next call may print too."""

    def write(self, data: Any) -> int:
        self._kept += data[: KEPT - len(self._kept)]
        self._total += len(data)
        if self._total > MAX_OUTPUT:
            self._total = 0
            raise OutputFlood
        return len(data)

    def take(self) -> str:
        """The start of what was printed since the last time."""
        with suppress(ValueError, OutputFlood):  # ValueError: the stream has been detached.
            self._text.flush()
        if not self._kept:
            return ""
        text = self._kept.decode(errors="replace")
        self._kept.clear()
        return text
