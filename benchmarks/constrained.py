"""The bundle's scores and times as root, with no Landlock and no namespaces.

Run it inside the limits to be tried, for example:
systemd-run --scope -p MemoryMax=768M -p CPUQuota=50% python benchmarks/constrained.py
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from bundles import AS_IN_DOCKER, submit, unpack
from support import COURSE, REFERENCE, SECRET, assignment

from grader.course.bundle import build_bundle

WRAPPERS = """
import time
kept = []

def burn():
    end = time.process_time() + 0.8
    while time.process_time() < end:
        pass

def preceded(function, action):
    return lambda *given: (action(), function(*given))[1]
"""


def before_each_call(action):
    rebound = (f"{name} = preceded({name}, lambda: {action})" for name in assignment().functions)
    return "\n".join([REFERENCE, WRAPPERS, *rebound])


def variants(folder, name):
    return "\n".join(
        path.read_text() for path in COURSE.reference.glob(f"finite/{folder}/*/{name}")
    )


SUBMISSIONS = {
    "reference": REFERENCE,
    "plain loops": REFERENCE + variants("right", "plain_loops.py"),
    "refuted, with plots": REFERENCE + variants("mistakes", "first_[fn]*_rows.py"),
    "holds 400 MB": before_each_call("kept or kept.append(np.ones(50 << 20))"),
    "asks for 2 GB": before_each_call("np.ones(1 << 28)"),
    "burns every budget": before_each_call("burn()"),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        root = unpack(build_bundle(COURSE, "finite", SECRET), Path(folder))
        for name, source in SUBMISSIONS.items():
            began = time.monotonic()
            results = submit(root, source, prefix=AS_IN_DOCKER)
            graded = not results["extra_data"]["pacgrade"]["not_graded"]
            seconds = time.monotonic() - began
            print(
                f"{name:22} score {results['score']:6} graded {graded} {seconds:4.0f} s", flush=True
            )
