"""The way back. Gradescope imports no scores, so adjustments travel inside the autograder."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from grader.errors import InputError
from grader.grading.draws import fingerprint
from grader.policy.adjustments import Adjustment
from grader.policy.metadata import identity, upload_identity
from grader.regrade.overrides import decision, matter
from grader.regrade.records import Handin, Run
from grader.regrade.standings import Ledger
from grader.regrade.store import Store, open_store


def embedded_adjustments(out_dir: Path, name: str, secret: str) -> bytes:
    """The latest run's overrides, extensions and floors, without the reasons for them."""
    with open_store(out_dir) as store:
        run, decisions = store.latest().run, store.decisions()
    if run.assignment != name:
        raise InputError(f"{out_dir} holds a regrade of {run.assignment}, not of {name}.")
    if run.fingerprint != fingerprint(secret):
        raise InputError(
            f"The regrade in {out_dir} used another secret than this course's, so Gradescope would "
            "not arrive at its grades. Build with that secret, or regrade with this one."
        )
    adjustments = [each.adjustment for each in decisions]
    adjustments += [
        Adjustment(who, "floor", score=row.floor)
        for row in run.rows
        if row.floor
        for who in sorted(_upload_identities(row.handin))
    ]
    return msgspec.json.encode(adjustments)


def _upload_identities(handin: Handin) -> set[str]:
    """A floor belongs to one submission, and not to whatever its student submits later."""
    if not handin.submitted:
        return set()
    return {
        identity("submission", handin.name.removeprefix("submission_")),
        *(upload_identity(each.email, handin.submitted) for each in handin.people if each.email),
    }


def floors(embedded: Sequence[Adjustment]) -> Callable[[Handin], float | None]:
    ledger = Ledger(embedded)
    return lambda handin: ledger.terms(_upload_identities(handin)).floor


def adopt(store: Store, embedded: Sequence[Adjustment], run: Run) -> None:
    """Takes over a bundle's overrides and extensions, on matters that this folder has not ruled."""
    ruled = {matter(each.adjustment) for each in store.decisions()}
    names = {who: person.label for person, _ in run.people for who in person.identities}
    fresh = [
        decision(each, names.get(each.who, each.who), "embedded in the autograder.zip")
        for each in embedded
        if each.kind != "floor" and matter(each) not in ruled
    ]
    if fresh:
        store.add_decisions(fresh, to_latest_run=False)
