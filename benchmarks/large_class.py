"""Regrades 300 and 3,000 different right answers, and then does each again unchanged."""

import tempfile
from pathlib import Path

from classes import write_class
from timing import PACGRADE, with_memory

if __name__ == "__main__":
    for size in (300, 3000):
        with tempfile.TemporaryDirectory() as folder:
            export, out = Path(folder, "export"), Path(folder, "out")
            write_class(export, size, right=True)
            options = ("--assignment", "finite", "--only", "elim,parity,erm", "--out", out)
            for run in ("first run", "rerun"):
                seconds, memory = with_memory(PACGRADE, "regrade", export, *options)
                print(f"{size:5} {run:10} {seconds:6.1f} s {memory:5.0f} MB", flush=True)
