"""What a TA must know before taking a run's differences for regrades."""

from collections import Counter
from collections.abc import Sequence

from grader.feedback.words import count
from grader.grading.draws import fingerprint
from grader.regrade.edition import Edition
from grader.regrade.records import Handin
from grader.regrade.store import Saved
from grader.version import __version__

_SECRET = "so scores can differ with no change to the assignment"


def cautions(edition: Edition, handins: Sequence[Handin], earlier: Saved | None) -> list[str]:
    ours = fingerprint(edition.secret)
    said = []
    if other := sum(each.fingerprint not in ("", ours) for each in handins):
        said.append(
            f"ANOTHER SECRET: Gradescope graded {count(other, 'submission')} on other draws, "
            f"{_SECRET}. Pass --secret-from with the autograder.zip that was uploaded."
        )
    if earlier and earlier.run.fingerprint != ours:
        said.append(f"ANOTHER SECRET: run {earlier.number} used other draws, {_SECRET}.")
    versions = {each.version: "Gradescope" for each in handins if each.version}
    if earlier:
        versions[earlier.run.version] = f"run {earlier.number}"
    if edition.bundle:
        versions[edition.bundle.version] = "the autograder.zip"
    said += [
        f"ANOTHER VERSION: this is pacgrade {__version__}, but {where} had {version}, {_SECRET}."
        for version, where in versions.items()
        if version != __version__
    ]
    name = edition.assignment.name
    for assignment, many in Counter(each.assignment for each in handins).items():
        if assignment not in ("", name):
            said.append(
                f"ANOTHER ASSIGNMENT: Gradescope graded {count(many, 'submission')} "
                f"as {assignment}, not {name}."
            )
    if edition.settings.late and not any(each.submitted for each in handins):
        said.append("The late policy is not applied: this export has no times of submission.")
    return said
