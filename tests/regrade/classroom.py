"""A course that is cheap to grade, and exports for it."""

import csv
import zipfile

import yaml
from support import pacgrade

SETTINGS = """\
title = "Tiny"

[problems.double]
points = { exact = 6 }

[problems.triple]
points = { exact = 4 }
"""
PROBLEM = '''\
from grader import Problem

from .{helper} import LARGEST

problem = Problem("{name}")


@problem.formula(lambda x: {formula})
def {name}(x: int) -> int:
    """Multiply x."""


@{name}.cases(3)
def positive(rng, s):
    """Above zero."""
    return (rng.integers(1, LARGEST),)


@{name}.cases(3)
def negative(rng, s):
    """Below zero."""
    return (-rng.integers(1, LARGEST),)
'''


def solution(double="2 * x", triple="3 * x", top=""):
    return f"{top}\ndef double(x):\n    return {double}\n\n\ndef triple(x):\n    return {triple}\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def gradescope_files(submissions):
    """From (people, created_at, source, results.json) by submission id."""
    listing, files = {}, {}
    for number, (people, time, source, results) in submissions.items():
        listing[f"submission_{number}"] = {
            ":submitters": [{f":{key}": value for key, value in p.items()} for p in people],
            ":created_at": time,
            ":score": results.get("score"),
            ":results": results,
        }
        files[f"submission_{number}/solution.py"] = source
    files["submission_metadata.yml"] = yaml.safe_dump(listing)
    return {f"assignment_1_export/{name}": content for name, content in files.items()}


class Classroom:
    def __init__(self, root):
        self.root, self.course, self.export, self.out = (
            root,
            *(root / n for n in ("c", "in", "out")),
        )
        self.folder = self.course / "assignments/tiny"
        write(
            self.folder,
            {
                "assignment.toml": SETTINGS,
                "double.py": PROBLEM.format(name="double", formula="2 * x", helper="big"),
                "triple.py": PROBLEM.format(name="triple", formula="3 * x", helper="small"),
                "big.py": "LARGEST = 10**9\n",
                "small.py": "LARGEST = 1000\n",
            },
        )

    def hand_in(self, **sources):
        write(self.export, {f"{name}/solution.py": source for name, source in sources.items()})

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def run(self, *arguments, status=0, env=None, **options):
        # Python misses an edit that keeps a file's size and its second.
        env = {"PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
        done = pacgrade(*arguments, cwd=self.course, env=env, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    @property
    def command(self):
        return "regrade", self.export, "--assignment", "tiny", "--out", self.out, "--jobs", "1"

    def regrade(self, *more, **options):
        return self.run(*self.command, *more, **options)

    def column(self, name="Total"):
        return {row["Name"]: row[name] for row in table(self.out / "grades.csv")}

    def page(self, start):
        (path,) = (self.out / "feedback").glob(f"{start}-*.html")
        return path
