"""Feedback as Gradescope's results.json.

A test's output uses only <pre> and <img>, which are known to survive Gradescope's sanitiser.
"""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.feedback import outline
from grader.feedback.templating import fill
from grader.grading.record import CheckResult, Result, round_score
from grader.sandbox.messages import printable

if TYPE_CHECKING:
    from grader.feedback.plots import Image

MAX_OUTPUT = 90_000
"""Gradescope drops the middle of an output over 100,000 characters. The rest is for notices."""
_CUT = "\n[The rest was too long to show.]"


def results(
    result: Result, *, templates: Path | None = None, pictures: bool = True
) -> dict[str, Any]:
    """Only `execution_time`, `seconds` and `limit_used` differ between two runs of one file."""
    sections = outline.sections(result)
    visible = [each for each in sections if each.check.visibility == "visible"]
    summary = fill("gradescope_summary.txt", templates, result=result, sections=visible)
    return {
        "score": result.score,
        "execution_time": round(result.seconds, 3),
        "output": _shortened(summary, MAX_OUTPUT),
        "output_format": "text",
        "test_output_format": "html",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {
            "pacgrade": {
                "assignment": result.assignment,
                "fingerprint": result.fingerprint,
                "versions": dict(result.versions),
                "graded_file": result.graded_file and printable(result.graded_file),
                "not_graded": bool(result.faults),
                "raw_score": result.score,
                "max_score": result.max_score,
            }
        },
        "tests": [
            _test(each.check, number, _output(result, each, templates, pictures))
            for each, number in zip(sections, _numbers(result.checks), strict=True)
        ],
        "leaderboard": [
            {"name": printable(entry.name), "value": entry.value, "order": entry.order}
            for check in result.checks
            for entry in check.outcome.leaderboard
        ],
    }


def _numbers(checks: list[CheckResult]) -> list[str]:
    """Padded where there are ten or more, so that they also sort as text."""
    names = [outline.part_name(check) for check in checks]
    parts = list(dict.fromkeys(names))

    def padded(place: int, most: int) -> str:
        return str(place).zfill(len(str(most)))

    return [
        padded(parts.index(name) + 1, len(parts))
        + "."
        + padded(names[: at + 1].count(name), names.count(name))
        for at, name in enumerate(names)
    ]


def _test(check: CheckResult, number: str, output: str) -> dict[str, Any]:
    outcome = check.outcome
    scores = {"score": check.score, "max_score": round_score(check.points)}
    return {
        "name": printable(check.title if check.kind == "suite" else f"{check.title}: {check.kind}"),
        "number": printable(check.number or number),
        # Without scores, Gradescope shows a test as information.
        **(scores if check.points or check.kind != "suite" else {}),
        "status": "passed" if outcome.status == "passed" else "failed",
        "output": output,
        "output_format": "html",
        "tags": [check.problem, check.kind, *map(printable, check.tags)],
        "visibility": check.visibility,
        "extra_data": {
            "problem": check.problem,
            "kind": check.kind,
            "status": outcome.status,
            "credit": outcome.credit,
            "hint": outcome.evidence.hint.name if outcome.evidence.hint else None,
            "seconds": round(outcome.seconds, 3),
            "limit_used": round(outcome.limit_used, 3),
        },
    }


def _output(
    result: Result, section: outline.Section, templates: Path | None, pictures: bool
) -> str:
    """Pictures give way before text does."""
    text = fill("check.txt", templates, result=result, section=section, brief=False)
    images = _images(section) if pictures else []
    while True:
        page = fill("gradescope_check.html", templates, section=section, text=text, images=images)
        if len(page) <= MAX_OUTPUT or not (images or len(text) > 2 * len(_CUT)):
            return _shortened(page, MAX_OUTPUT)
        if images:
            images.pop()
        else:
            text = _shortened(text, len(text) * 3 // 4)


def _images(section: outline.Section) -> list["Image"]:
    check, outcome = section.check, section.check.outcome
    drawings = section.pictures if outcome.status != "passed" else []
    tried = [each for each in outcome.scenarios if each.trials]
    if all(each.verdict == "certified" for each in outcome.scenarios):
        tried = []
    if not (drawings or tried):
        return []
    tried.sort(key=lambda each: each.verdict == "certified")
    try:
        from grader.feedback import plots

        return [*map(plots.picture, drawings), *(plots.errors(each, titled=True) for each in tried)]
    except Exception as error:  # The text is complete without them, so they must cost no grade.
        warnings.warn(f"No pictures for {check.problem}: {error!r}", stacklevel=1)
        return []


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - len(_CUT)] + _CUT
