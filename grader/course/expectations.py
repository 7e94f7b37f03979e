"""What each known submission must score, and what is amiss if it does not."""

from typing import get_args

from grader.course.known import Known
from grader.course.settings import no_such
from grader.grading.record import Kind, Result


def faults(result: Result) -> list[str]:
    found = (each for c in result.checks for each in (c.outcome.fault, c.outcome.evidence.fault))
    return list(dict.fromkeys(f"{each.whose}'s fault: {each.detail}" for each in found if each))


def hints(result: Result) -> set[str]:
    return {hint.name for check in result.checks if (hint := check.outcome.evidence.hint)}


def against_right_answer(result: Result) -> list[str]:
    complaints = faults(result)
    for check in result.checks:
        outcome = check.outcome
        if outcome.credit == 1 or outcome.fault:
            continue
        parts = [group.name for group in outcome.groups if group.passed < group.total]
        parts += [scenario.name for scenario in outcome.scenarios if not scenario.credited]
        parts += ["a world that it found"] if outcome.search else []
        failure = outcome.evidence.example.failure if outcome.evidence.example else outcome.failure
        why = f"\n{failure.kind}: {failure.detail}" if failure else ""
        where = ", ".join(parts) or outcome.for_staff
        complaints.append(f"fails {check.problem} {check.kind} ({where}){why}")
    return complaints


def against_mistake(known: Known, result: Result) -> list[str]:
    complaints = faults(result)
    named = {
        check.kind: check for check in reversed(result.checks) if check.kind in known.caught_by
    }
    if not named:
        kinds = ", ".join(check.kind for check in result.checks)
        complaints.append(f"needs a comment `# caught by: CHECK` that names one of: {kinds}")
    elif unknown := sorted(set(known.caught_by + known.passes) - set(get_args(Kind))):
        complaints.append(
            f"names a check in its comments, but {no_such(unknown[0], get_args(Kind))}"
        )
    for kind, check in named.items():
        if check.outcome.credit == 1:
            complaints.append(f"is not caught by the {kind} check")
        elif "missing" in check.outcome.failure_kinds:
            complaints.append("does not define all of its problem's functions")
    complaints += [
        f"is meant to pass the {check.kind} check, but does not"
        for check in result.checks
        if check.kind in known.passes and check.outcome.credit < 1
    ]
    if wrong := hints(result) - {known.hint}:
        complaints.append(f"gets the hint {', '.join(sorted(wrong))}, not {known.hint or 'none'}")
    return complaints
