"""Course policy on Gradescope. It depends on when a submission was made, never on the clock."""

import html
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from grader.grading.record import round_score
from grader.policy import loose
from grader.policy.adjustments import Adjustment, terms_for
from grader.policy.final import earned_in, notices, settle
from grader.policy.metadata import Metadata, kept_results, our_data
from grader.policy.settings import LatePolicy, RateLimit


def refusal(metadata: Metadata, rate_limit: RateLimit | None) -> dict[str, Any] | None:
    """The results to publish instead of grading, if this submission is over the limit."""
    if not (rate_limit and metadata.submitted):
        return None
    window = timedelta(hours=rate_limit.hours)
    graded: list[datetime] = []

    def next_opening() -> datetime | None:
        full = len(graded) >= rate_limit.attempts
        return graded[-rate_limit.attempts] + window if full else None

    # Refused attempts do not count, and replaying the history finds them without a ledger.
    for attempt in metadata.attempts:
        if not attempt.grader_fault and attempt.time >= (next_opening() or attempt.time):
            graded.append(attempt.time)
    opening = next_opening()
    if not opening or metadata.submitted >= opening:
        return None
    shown = opening.astimezone(metadata.submitted.tzinfo) + timedelta(minutes=1, microseconds=-1)
    notice = (
        f"This submission was not graded: the limit is {rate_limit.attempts} in any "
        f"{rate_limit.hours:g} hours. The score and feedback here are those of your last graded "
        f"submission. You can submit again from {shown:%Y-%m-%d %H:%M} (UTC{shown:%z})."
    )
    return kept_results(metadata, notice, "rate_limited")


def final_results(
    results: dict[str, Any],
    metadata: Metadata,
    late: LatePolicy | None,
    adjustments: Iterable[Adjustment] = (),
) -> dict[str, Any]:
    """Fresh or kept results, with the final grade as their score. The tests keep their own."""
    earned = earned_in(results, metadata.submitted, metadata.due)
    terms = terms_for(adjustments, metadata.identities)
    final = settle(earned, late, terms)
    tests = [loose.mapping(test) for test in loose.sequence(results.get("tests"))]
    all_shown = all(each.get("visibility") in (None, "visible") for each in (results, *tests))
    ours = {
        **our_data(results),
        **metadata.record,
        "raw_score": round_score(sum(score or 0 for score in earned.problems.values())),
        "submitted": earned.submitted and earned.submitted.isoformat(),
        "penalty": final.penalty,
    }
    return {
        **results,
        "score": results.get("score", 0.0) if final.total is None else final.total,
        "output": _with_notices(results, notices(final, terms, with_scores=all_shown)),
        "extra_data": {**loose.mapping(results, "extra_data"), "pacgrade": ours},
    }


def _with_notices(results: dict[str, Any], said: list[str]) -> str:
    output = results.get("output") or ""
    if results.get("output_format") in ("text", "ansi", "md"):
        return "\n\n".join([*said, output]).rstrip()
    return "".join(f"<p><strong>{html.escape(each)}</strong></p>" for each in said) + output
