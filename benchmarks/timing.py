"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
PACGRADE = Path(sys.executable).with_name("pacgrade")
os.environ["PACGRADE_SECRET"] = "a secret for benchmarks"


def once(*command, cwd=ROOT, expect="", statuses=(0,)):
    """Wall seconds. The run must end as expected, or its time would mean nothing."""
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    seconds = time.perf_counter() - began
    if done.returncode not in statuses or expect not in done.stdout:
        sys.exit(f"{command} went wrong:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return seconds


def median(*command, runs=7, **options):
    """After one run that warms the caches."""
    return statistics.median([once(*command, **options) for _ in range(runs + 1)][1:])


def side_by_side(ours, theirs, rounds=5):
    """Median seconds of each. They take turns, so that a machine's slow spells hit both."""
    ours()
    pairs = [(statistics.median(ours() for _ in range(5)), theirs()) for _ in range(rounds)]
    return tuple(map(statistics.median, zip(*pairs, strict=True)))


def with_memory(*command, cwd=ROOT):
    """Wall seconds, and the peak MB of the whole process tree, with shared pages counted once."""
    began, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), cwd=cwd, **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in tree))
            time.sleep(max(0.05, (time.perf_counter() - began) / 50))
        if process.returncode:
            sys.exit(f"{command} exited with {process.returncode}")
    return time.perf_counter() - began, peak / 2**20


def vectorised_answer():
    """Ordinary NumPy answers to elim, parity and erm, not tuned for speed."""
    right = ROOT / "reference/finite/right"
    styles = ("elim/float_masks.py", "parity/vectorised.py", "erm/vectorised.py")
    return "\n".join((right / style).read_text() for style in styles)
