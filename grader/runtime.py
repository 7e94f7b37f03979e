"""Settings for a process that is about to grade. Call before NumPy is imported."""

import atexit
import gc
import os
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_interpreter() -> None:
    # The arrays are small, and starting BLAS threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage.
    gc.set_threshold(300_000)
    if sys.platform == "linux":
        import ctypes

        # Or the memory of each trial's arrays goes back to the kernel, and is faulted in again.
        with suppress(AttributeError):  # Not every C library has this.
            ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 32 << 20)
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 8 << 20)
    # Spares the last collection, of objects that are about to vanish anyway.
    atexit.register(gc.freeze)
