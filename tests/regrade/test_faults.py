"""Interruptions and faults lose nothing, and never turn into zeros."""

import os
import resource
import runpy
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import bundles
import psutil
import pytest
from regrade.classroom import gradescope_files, solution, table, write
from support import ROOT, run

SIZE = 10
SLOW = "import time\ntime.sleep(0.05)"


def hand_in_many(room, top=SLOW):
    sources = (solution(triple=f"{2 + n % 2} * x", top=f"{top}\n# {n}") for n in range(SIZE))
    room.hand_in(**{f"s{n}": source for n, source in enumerate(sources)})
    return {f"s{n}": "10" if n % 2 else "6" for n in range(SIZE)}


@contextmanager
def midway(room, *more):
    """A regrade, once it has finished two submissions."""
    command = [sys.executable, "-m", "grader", *map(str, (*room.command, *more))]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=room.course, start_new_session=True, **pipes) as process:
        try:
            assert any(line.startswith("Graded 2 of") for line in process.stderr)
            yield process
        finally:
            process.kill()


def checks_run(said):
    return int(said.partition("Ran ")[2].split()[0])


@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9"])
def test_it_resumes(room, how):
    expected = hand_in_many(room)
    (room.root / "tmp").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(room.root / "tmp"))
        with midway(room) as process:
            family = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT) if how == "Ctrl-C" else process.kill()
            # The pipes close only when every process that it started has ended.
            assert "Traceback" not in process.communicate(timeout=60)[1]
            assert process.returncode != 0
    alive = psutil.wait_procs(family, timeout=1)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert not list((room.root / "tmp").rglob("*.py")), "no copy of the assignment is left"
    assert not (room.out / "grades.csv").exists()
    assert 0 < checks_run(room.regrade()) <= 2 * (SIZE - 2)
    assert room.column() == expected
    assert len(table(room.out / "grades.csv")) == SIZE


def test_a_second_run_is_turned_away_and_a_dead_worker_replaced(room):
    expected = hand_in_many(room)
    with midway(room) as process:
        process.send_signal(signal.SIGSTOP)
        assert "Another pacgrade is using" in room.regrade(status=2)
        children = psutil.Process(process.pid).children()
        (worker,) = (each for each in children if "spawn_main" in " ".join(each.cmdline()))
        worker.kill()
        process.send_signal(signal.SIGCONT)
        said = process.communicate(timeout=120)[0]
    assert checks_run(said) == 2 * SIZE
    assert room.column() == expected


def test_it_resumes_after_a_full_disk(room):
    expected = hand_in_many(room, top="")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (170_000, 170_000))

    said = room.regrade(status=2, preexec_fn=little_room)
    assert "If the disk is full" in said
    assert 0 < checks_run(room.regrade()) < 2 * SIZE
    assert room.column() == expected


def test_faults_come_first_and_are_never_zeros(room):
    # The author's code fails on one student's answer, and ends the worker on another's.
    room.edit("triple.py", "from grader import", "import os\nfrom grader import")
    trap = """
honest = triple.verify
def verify(answer, x):
    if answer == 13:
        raise KeyError(f"hidden {x}")
    if answer == 666:
        os._exit(1)
    honest(answer, x)
triple.verify = verify
"""
    write(room.folder, {"triple.py": (room.folder / "triple.py").read_text() + trap})
    sources = {"Fine": "3 * x", "Trips": "13", "Kills": "666", "Lost": "0", "Wrong": "0"}
    files = gradescope_files(
        {
            number: ([{"name": name}], None, solution(triple=source), {"score": 1})
            for number, (name, source) in enumerate(sources.items())
        }
    )
    write(room.export, {name: each for name, each in files.items() if "submission_3" not in name})
    said = room.regrade("--never-lower", status=1)
    assert said.startswith("NOT GRADED")
    assert all(each in said for each in ("triple.py, line", "died", "no folder submission_3"))
    assert room.column() == {"Fine": "10", "Wrong": "6", "Trips": "", "Kills": "", "Lost": ""}
    assert (room.column("double")["Trips"], room.column("Status")["Trips"]) == ("6", "not graded")
    assert [row["Student"] for row in table(room.out / "canvas.csv")[1:]] == ["Fine", "Wrong"]
    assert "KeyError" not in room.page("trips").read_text()
    assert checks_run(room.regrade(status=1)) == 1, "a fault is tried again"
    room.run("override", room.out, "Trips", "--problem", "triple", "--score", 1, "--reason", "Read")
    assert room.column()["Trips"] == "7"


def test_a_result_near_a_limit_is_flagged_and_can_be_retried(room):
    room.edit("assignment.toml", "exact = 4 }", "exact = 4 }\ncpu_seconds = { exact = 0.6 }")
    spin = """
import time
def spin():
    end = time.process_time() + 0.06
    while time.process_time() < end:
        pass
"""
    room.hand_in(slow=solution(triple="spin() or 3 * x", top=spin), quick=solution())
    assert "another machine might judge otherwise: slow." in room.regrade()
    assert room.column("Notes") == {"quick": "", "slow": "near a time limit: triple:exact"}
    assert checks_run(room.regrade("--retry-close")) == 1


def test_with_no_sandbox_the_whole_run_is_refused(room):
    command = *bundles.AS_IN_DOCKER, sys.executable, "-m", "grader", *room.command
    # Without Landlock only root can confine code, and not away from what every user can read.
    with tempfile.TemporaryDirectory(dir="/tmp") as exposed:
        os.chmod(exposed, 0o755)
        write(Path(exposed), {"ada.py": solution()})
        command = [exposed if word == room.export else word for word in command]
        done = run(*command, cwd=room.course)
        assert (done.returncode, done.stderr.count("--no-sandbox")) == (2, 1), done.stderr
        assert not (room.out / "grades.csv").exists()
        assert run(*command, "--no-sandbox", cwd=room.course).returncode == 0
    assert room.column() == {"ada": "10"}


@pytest.fixture
def cluster(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.delenv("PACGRADE_SECRET")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    ) as running:
        yield running


def test_a_dask_worker_is_killed_midway(room, cluster):
    expected = hand_in_many(room)
    peek = f"open({str(room.export / 's1/solution.py')!r}) and 2 * x"
    room.hand_in(peeks=solution(double=peek), zed=solution(top="#"))
    with midway(room, "--scheduler", cluster.scheduler_address) as process:
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        said, complaints = process.communicate(timeout=200)
    assert process.returncode == 0, said + complaints
    assert room.column() == {**expected, "peeks": "4", "zed": "10"}
    assert checks_run(said) == 2 * (SIZE + 2)


def test_every_way_of_grading_agrees(tmp_path):
    pytest.importorskip("distributed")
    found = runpy.run_path(str(ROOT / "benchmarks/classes.py"))["grade_every_way"](tmp_path, 5)
    assert list(found) == ["1 job", "2 jobs", "Dask", "run_autograder"]
    assert all(scores == found["1 job"] for scores in found.values())
    totals = {name[5:]: scores["Total"] for name, scores in found["1 job"].items()}
    assert totals["right"] == 85 > totals["wrong"] > totals["empty"] == 0
    assert totals["hostile"] == 60 <= totals["messy"]
