"""If what students see is the same under two secrets, it holds no hidden draw."""

import re

import pytest
from support import COURSE, graded

from grader.feedback import terminal
from grader.sandbox.launcher import Sandbox

SPY = """
import hashlib

seen = []

def elim(X, y):
    seen.append("draw-" + hashlib.sha256(X.tobytes() + y.tobytes()).hexdigest()[:12])
    saved = ""
    for place in ("hoard", {hoard!r}):
        try:
            with open(place, "a+") as file:
                # A first call only: how many more run before a process is ended varies.
                file.write(seen[0] * (len(seen) == 1))
                file.seek(0)
                saved += "draw-" + hashlib.sha256(file.read().encode()).hexdigest()[:12] + " "
        except OSError:
            pass
    print(seen[-3:], saved, X.tolist()[:2])
    {ending}
"""
ENDINGS = {
    "raises": "raise ValueError(seen[-3:], saved, X.tolist()[:2])",
    "returns": "return [seen[-1], saved]",
}


@pytest.fixture(scope="module")
def unconfined():
    """Here, as on Gradescope, one process can leave files for the next."""
    with Sandbox("off", COURSE.protected) as running:
        yield running


@pytest.mark.parametrize("public_first", [False, True])
@pytest.mark.parametrize(
    ("where", "ending"), [("sandbox", "raises"), ("sandbox", "returns"), ("unconfined", "raises")]
)
def test_no_hidden_draw_reaches_a_student(request, records, tmp_path, where, ending, public_first):
    hoard = tmp_path / "hoard"
    source = SPY.format(hoard=str(hoard), ending=ENDINGS[ending])
    views, hoards = [], []
    for secret in ("one secret", "another"):
        hoard.write_text("")
        sandbox = request.getfixturevalue(where)
        result = graded(sandbox, source, "elim", secret=secret, public_first=public_first)
        assert not result.faults
        alone = [terminal.render_check(result, check) for check in result.checks]
        views.append([t.replace(result.fingerprint, "") for t in records.texts(result) + alone])
        hoards.append(hoard.read_text())
    assert views[0] == views[1]
    # The spy does get its public findings shown, and where it can save hidden ones, it does.
    assert all(re.search("draw-[0-9a-f]{12}", view) for view in views[0])
    assert (hoards[0] != hoards[1]) == (where == "unconfined")
