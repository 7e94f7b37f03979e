"""Grades uploads again and again beside busy processes, and counts the different results.

Usage: python benchmarks/steady.py ASSIGNMENT PROBLEM UPLOAD...
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import PACGRADE, once

RUNS = 20
BUSY = "import time\nend = time.time() + 3600\nwhile time.time() < end: pass"


def outcome(upload, options, results):
    once(PACGRADE, "grade", upload, *options, "--results", results)
    found = json.loads(results.read_text())
    return found["score"], found["output"]


if __name__ == "__main__":
    options = ("--assignment", sys.argv[1], "--only", sys.argv[2])
    busy = [subprocess.Popen([sys.executable, "-c", BUSY]) for _ in range(os.cpu_count() + 1)]
    try:
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder, "results.json")
            for upload in map(Path, sys.argv[3:]):
                seen = [outcome(upload.resolve(), options, results) for _ in range(RUNS)]
                scores = dict(Counter(score for score, _ in seen))
                print(
                    f"{upload}: scores {scores}; {len(set(seen))} different summaries", flush=True
                )
    finally:
        for each in busy:
            each.kill()
