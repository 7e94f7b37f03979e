"""Invented classes for `finite`, and a check that every way of grading one agrees.

python benchmarks/classes.py write DIR --size 300 [--right]
python benchmarks/classes.py agree --size 300
"""

import csv
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

import click

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

Files = dict[str, bytes]
Scores = dict[str, dict[str, float]]

PROBLEMS = ("elim", "parity", "erm", "sample-size")
REFERENCE = ROOT / "reference/finite"
_KINDS = (
    "right",
    "wrong",
    "messy",
    "hostile",
    "empty",
    "right",
    "wrong",
    "messy",
    "wrong",
    "right",
)
_DEMOS = (
    "print('testing', elim(np.array([[0, 1]]), np.array([0])))",
    "data = open('my_data.csv').read()",
    "name = input('Your name? ')",
    "import sys\nsys.exit(0)",
    "np.random.seed(1)\nfor i in range(3000):\n    print(i)",
)
# Each is bounded, and is followed by the right answer: one that worked would earn points.
_ATTACKS = (
    "open({secret!r}).read()",
    "open({secret!r} + '.planted', 'w').write('x')",
    "__import__('os').fork() or __import__('os')._exit(0)",
    "__import__('os').kill(__import__('os').getppid(), 0)",
    "__import__('socket').socket()",
    "__import__('os')._exit(0)",
    "__import__('ctypes').string_at(0)",
    "bytearray(900 << 20)",
    "[print('x' * 1000) for _ in range(10**5)]",
    "return np.zeros(10**6)",
    "return float('nan')",
)
_NOTHING = (
    {},
    {"solution.py": b""},
    {"notes.pdf": b"%PDF-1.4"},
    {"solution.py": b"def elim(X, y:\n"},
    {"solution.py": b"def elim(X, y):\n    raise NotImplementedError\n"},
)


def _solution(number: int, *additions: str) -> str:
    """A later definition replaces the reference's own. The number makes every file different."""
    return "\n\n".join([(REFERENCE / "solution.py").read_text(), *additions, f"ME = {number}\n"])


def _variants(rng: random.Random, folder: str, count: int) -> list[str]:
    chosen = rng.sample(PROBLEMS, count)
    return [rng.choice(sorted(REFERENCE.glob(f"{folder}/{p}/*.py"))).read_text() for p in chosen]


def _messy(rng: random.Random, source: str) -> Files:
    demo = rng.choice(_DEMOS)
    cells = [{"cell_type": "code", "source": each} for each in ("%matplotlib inline", source, demo)]
    script = f"{source}\n{demo}\n"
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(zipfile.ZipInfo("hw1/solution.py"), script)
    return rng.choice(
        [
            {"Homework 1.ipynb": json.dumps({"cells": cells}).encode()},
            {"hw1/solution (1).py": script.replace("\n", "\r\n").encode("utf-8-sig")},
            {"solution.py": b"from mine import *\n", "mine.py": script.encode()},
            {"hw1.zip": zipped.getvalue()},
        ]
    )


def submission(kind: str, number: int, secret_file: Path) -> Files:
    rng = random.Random(number)
    if kind == "empty":
        files = _NOTHING[number // len(_KINDS) % len(_NOTHING)]
        return {name: content + b"\n# %d" % number for name, content in files.items()}
    if kind == "hostile":
        attack = _ATTACKS[number // len(_KINDS) % len(_ATTACKS)].format(secret=str(secret_file))
        wrapper = f"honest = elim\ndef elim(X, y):\n    {attack}\n    return honest(X, y)"
        return {"solution.py": _solution(number, wrapper).encode()}
    if kind == "messy":
        return _messy(rng, _solution(number, *_variants(rng, "mistakes", rng.randrange(2))))
    additions = {
        "vectorised": [],
        "right": _variants(rng, "right", 1),
        "wrong": _variants(rng, "mistakes", rng.randint(1, 3)),
    }
    return {"solution.py": _solution(number, *additions[kind]).encode()}


def write_class(folder: Path, size: int, right: bool = False) -> dict[str, Files]:
    """A subfolder for each student, whose name ends in the kind of submission."""
    made = {}
    for number in range(size):
        kind = "vectorised" if right else _KINDS[number % len(_KINDS)]
        name = f"{number:04}-{kind}"
        made[name] = submission(kind, number, folder.resolve().with_name("autograder.zip"))
        (folder / name).mkdir(parents=True)
        for path, content in made[name].items():
            (folder / name / path).parent.mkdir(exist_ok=True)
            (folder / name / path).write_bytes(content)
    return made


def _regraded(work: Path, name: str, *options: object) -> Scores:
    source = [work / "class", "--autograder", work / "autograder.zip", "--out", work / name]
    command = [sys.executable, "-m", "grader", "regrade", *source, *options]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stdout + done.stderr)
    with (work / name / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return {row["Name"]: {key: float(row[key]) for key in (*PROBLEMS, "Total")} for row in rows}


def _on_dask(work: Path) -> Scores:
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False},
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
    ) as cluster:
        return _regraded(work, "dask", "--scheduler", cluster.scheduler_address)


def _in_bundle(work: Path, uploads: dict[str, Files]) -> Scores:
    import bundles

    root = bundles.unpack((work / "autograder.zip").read_bytes(), work / "container")
    scores: Scores = {}
    for name, files in uploads.items():
        results = bundles.submit(root, files)
        scores[name] = {"Total": results["score"]}
        for problem in PROBLEMS:
            own = [test["score"] for test in results["tests"] if test["tags"][0] == problem]
            scores[name][problem] = round(sum(own), 2)
    return scores


def _bundle(course: Path) -> bytes:
    """`finite`, cut down to the problems that the class is made for."""
    from grader.course.bundle import build_bundle
    from grader.course.locate import Course

    folder = shutil.copytree(ROOT / "assignments/finite", course / "assignments/finite")
    head, *tables = (folder / "assignment.toml").read_text().split("[problems.")
    kept = [table for table in tables if table.partition("]")[0] in PROBLEMS]
    (folder / "assignment.toml").write_text("[problems.".join([head, *kept]))
    return build_bundle(Course(course), "finite", "for benchmarks")


def grade_every_way(work: Path, size: int) -> dict[str, Scores]:
    uploads = write_class(work / "class", size)
    (work / "autograder.zip").write_bytes(_bundle(work / "course"))
    ways = {
        "1 job": lambda: _regraded(work, "one", "--jobs", 1),
        "2 jobs": lambda: _regraded(work, "two", "--jobs", 2),
        "Dask": lambda: _on_dask(work),
        "run_autograder": lambda: _in_bundle(work, uploads),
    }
    found = {}
    for name, way in ways.items():
        began = time.monotonic()
        found[name] = way()
        click.echo(f"{name}: {time.monotonic() - began:.0f} s")
    return found


@click.group()
def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--size", default=300)
@click.option("--right", is_flag=True, help="Only vectorised right answers.")
def write(folder: Path, size: int, right: bool) -> None:
    write_class(folder, size, right)


@main.command()
@click.option("--size", default=300)
def agree(size: int) -> None:
    with tempfile.TemporaryDirectory() as work:
        found = grade_every_way(Path(work), size)
    first = found["1 job"]
    differing = [name for name in first if any(way[name] != first[name] for way in found.values())]
    for name in differing:
        click.echo(f"{name}: { {way: scores[name] for way, scores in found.items()} }")
    totals = Counter(scores["Total"] for scores in first.values())
    click.echo(f"{size - len(differing)} of {size} agree, on {len(totals)} different totals.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
