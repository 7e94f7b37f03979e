"""The installed package grades from outside the checkout."""

import json
import sys

import pytest
from environments import LOCK, UV, environment
from support import REFERENCE, ROOT, run


def wheel(folder):
    assert run(*UV, "build", "--wheel", "--out-dir", folder / "dist").returncode == 0
    return next(folder.glob("dist/*.whl"))


def git_url(folder):
    return f"pacgrade @ git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_grades_and_keeps_its_own_course_from_student_code(tmp_path, source):
    python = environment(tmp_path / "venv", sys.executable, "-c", LOCK, source(tmp_path))
    (shipped,) = tmp_path.glob(
        "venv/lib/*/site-packages/grader/shipped/reference/finite/solution.py"
    )
    thief = f"\ndef erm(*given): exec(open({str(shipped)!r}).read(), globals())"
    (tmp_path / "work").mkdir()
    (tmp_path / "work/solution.py").write_text(REFERENCE + thief)
    command = ["grade", "solution.py", "--assignment", "finite", "--only", "elim,erm"]
    done = run(
        python.with_name("pacgrade"),
        *command,
        "--results",
        "results.json",
        cwd=tmp_path / "work",
        env={"PACGRADE_SECRET": None, "XDG_CONFIG_HOME": str(tmp_path / "config")},
    )
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "work/results.json").read_text())["score"] == 25
    assert "PermissionError" in done.stdout
    assert (tmp_path / "config/pacgrade/.pacgrade-secret").stat().st_mode & 0o777 == 0o600
