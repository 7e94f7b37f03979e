"""Settings for a process that is about to grade. Call before NumPy is imported."""

import atexit
import gc
import os


def tune_interpreter() -> None:
    # The arrays are small, and starting BLAS threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage.
    gc.set_threshold(300_000)
    # Spares the last collection, of objects that are about to vanish anyway.
    atexit.register(gc.freeze)
