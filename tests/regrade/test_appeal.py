"""Appeals on a single file, before any export exists."""

import json
import re

import numpy as np
from support import ROOT, pacgrade

MISTAKE = ROOT / "reference/finite/mistakes/parity/first_n_rows.py"


def test_more_trials_continue_the_graded_ones(tmp_path):
    evidence = tmp_path / "evidence.jsonl"
    options = "--assignment", "finite", "--check", "parity:pac", "--evidence", evidence
    done = pacgrade("appeal", MISTAKE, *options, "--trials", 120)
    assert done.stdout.startswith("STAFF ONLY"), done.stderr
    assert "parity:pac: 0 / 7" in done.stdout
    lines = [json.loads(line) for line in evidence.read_text().splitlines()]
    refuted = re.findall(r"(\S+): refuted, (\d+) trials, (\d+) failures", done.stdout)
    assert refuted
    for name, trials, failures in refuted:
        failed = [line["trial"] for line in lines if line["scenario"] == name]
        assert f"{name}: {len(failed)} of 120 trials failed" in done.stdout
        if int(trials) <= 120:
            assert sum(trial <= int(trials) for trial in failed) == int(failures)
    # The hidden target is there, and it is what labelled the sample.
    X, y = (np.array(lines[0]["arguments"][name]) for name in "Xy")
    assert (X @ lines[0]["hidden"][1] % 2 == y).all()
    assert evidence.stat().st_mode & 0o077 == 0


def test_an_unknown_check_lists_the_known():
    done = pacgrade("appeal", MISTAKE, "--assignment", "finite", "--check", "parity:speed")
    assert (done.returncode, "It has: exact, pac, adversary, efficiency." in done.stderr) == (
        2,
        True,
    )
