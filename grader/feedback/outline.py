"""Decides what is said about a result, for every rendering alike."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.feedback import loading, troubles, words
from grader.grading.record import CheckResult, Example, Hint, Picture, Result, Table, round_score

SEARCH_SERIES = 50
_CAPPED_CALLS = ("exact", "pac", "adversary")


@dataclass(frozen=True)
class Section:
    """One check, less any example or hint that an earlier check of its problem has shown.

    `advice` says what went wrong, and `detail` quotes why nothing could be run. `command` looks
    for an example where there is none.
    """

    check: CheckResult
    advice: list[str]
    example: Example | None = None
    hint: Hint | None = None
    command: str = ""
    detail: str = ""

    @property
    def tested(self) -> bool:
        """Whether its groups, scenarios or search have anything to tell."""
        outcome = self.check.outcome
        told = outcome.groups or outcome.scenarios or outcome.search
        return bool(told) and outcome.status != "not attempted"

    @property
    def tables(self) -> list[Table]:
        """A corner of a large input tells nothing, unless that input has been shrunk."""
        tables = self.example.tables if self.example else []
        shrunk = self.check.kind in ("exact", "adversary")
        return tables if shrunk or not any(each.omitted for each in tables) else []

    @property
    def pictures(self) -> list[Picture]:
        disproof = self.example and self.example.disproof
        own = [disproof.picture] if disproof and disproof.picture else []
        return own + self.check.outcome.evidence.pictures


@dataclass(frozen=True)
class Part:
    """A problem's checks, or all the unit tests of one file."""

    name: str
    title: str
    sections: list[Section]

    @property
    def points(self) -> str:
        checks = [each.check for each in self.sections]
        earned = round_score(sum(check.score for check in checks))
        return words.points(earned, sum(round_score(check.points) for check in checks))

    @property
    def untouched(self) -> bool:
        """Whether no check found a function to test, so that one line can speak for all."""
        return all(
            each.check.kind != "suite" and _is_unwritten(each.check) and not each.tested
            for each in self.sections
        )


def parts(result: Result) -> list[Part]:
    found: dict[str, Part] = {}
    for each in sections(result):
        name = part_name(each.check)
        title = "Unit tests" if each.check.kind == "suite" else each.check.title
        found.setdefault(name, Part(name, title, [])).sections.append(each)
    return list(found.values())


def part_name(check: CheckResult) -> str:
    return check.problem.partition(".")[0]


def sections(result: Result) -> list[Section]:
    made: list[Section] = []
    for check in result.checks:
        earlier = [
            each
            for each in made
            if (each.check.problem, each.check.visibility) == (check.problem, check.visibility)
        ]
        made.append(section(result, check, earlier))
    return made


def section(result: Result, check: CheckResult, earlier: Collection[Section] = ()) -> Section:
    outcome = check.outcome
    if outcome.fault:
        return Section(check, [words.not_graded(outcome.fault)])
    if outcome.status == "passed":
        return Section(check, [])
    example, hint = outcome.evidence.example, outcome.evidence.hint
    kinds = outcome.failure_kinds
    dormant = loading.dormant(result, outcome) if kinds & {"missing", "unwritten"} else {}
    explained = {"wrong", "missing"} if dormant else {"wrong"}
    advice = [troubles.advice(kind) for kind in sorted(kinds - explained)] + [*dormant.values()]
    if outcome.failure and outcome.failure.kind == "missing" and outcome.failure.detail:
        absent = ", ".join(n for n in outcome.failure.detail.split(", ") if n not in dormant)
        return Section(check, [*dormant.values(), words.undefined(absent)] if absent else advice)
    if kinds & {"timeout", "blocked"} and not result.failure:
        advice.append(
            f"This check allows {words.count(check.cpu_seconds, 'second')} of CPU time in all"
            + (", and one call only a part of that." if check.kind in _CAPPED_CALLS else ".")
        )
    if any(each.hint == hint for each in earlier):
        hint = None
    if outcome.failure or _is_unwritten(check) or check.kind == "suite":
        detail = outcome.failure.detail if outcome.failure else ""
        return Section(check, advice, hint=hint, detail=detail * (not _is_unwritten(check)))
    # A wrong answer on one sample does not show that (ε, δ) is missed, so a disproof always stays.
    disproved = example and example.disproof and example.disproof.errors
    for each in () if disproved else earlier:
        if each.example and (not example or _symptom(example) == _symptom(each.example)):
            advice.append(f"Start with the example under this problem's {each.check.kind} check.")
            return Section(check, advice, hint=hint)
    if example:
        return Section(check, advice, _importing_from(result.graded_file, example), hint)
    if result.fingerprint is None:
        return Section(check, advice, hint=hint)
    command = (
        f"pacgrade check --assignment {result.assignment} --only {check.problem} "
        f"--search {SEARCH_SERIES}"
    )
    return Section(check, advice, hint=hint, command=command)


def _is_unwritten(check: CheckResult) -> bool:
    kinds = check.outcome.failure_kinds
    return bool(kinds) and kinds <= {"unwritten", "missing"}


def _symptom(example: Example) -> tuple[str, str, str]:
    failure = example.failure
    last_line = failure.detail.rpartition("\n")[2] if failure.kind == "crash" else ""
    return example.function, failure.kind, last_line.partition(":")[0]


def _importing_from(graded_file: str | None, example: Example) -> Example:
    path = PurePosixPath(graded_file or "")
    if path.suffix != ".py" or not path.stem.isidentifier():
        return example
    code = example.code.replace("from solution import", f"from {path.stem} import", 1)
    return replace(example, code=code)


def caveats(result: Result) -> list[str]:
    """What a self-check cannot vouch for."""
    if result.fingerprint is not None:
        return []
    return [
        "This self-check is not your grade. It uses public draws, while grading uses hidden draws "
        "of the same kinds, on a server that may be slower and whose sandbox allows no new "
        "processes, no network and no outside files. The staff may also run unit tests of their "
        "own."
    ]
