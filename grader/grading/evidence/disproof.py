"""Shrinks a world that refutes a learner, and lays it out with lines that reproduce it."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.grading import answers
from grader.grading.evidence import example, hints
from grader.grading.evidence.explain import TOO_COSTLY_TO_REPEAT, tells_something
from grader.grading.evidence.replay import literal
from grader.grading.evidence.shrink import simplify
from grader.grading.record import Disproof, Evidence, Example, Table
from grader.grading.search import Finding, Trials
from grader.grading.task import Parts, Task
from grader.grading.worlds import Attempt, LegalWorld
from grader.sandbox.lending import Oracle
from grader.sandbox.messages import Failure
from grader.sandbox.student import Student
from grader.theory.arrays import Array
from grader.verdict.sequential import success_interval

_WORK = 2_000_000
_RESTART_WORK = 50_000
_FEW_POINTS = 4
_SUBSETS_TRIED = 120
_DENOMINATORS = (3, 4, 5, 8, 10, 20, 50, 100, 1000)
_TRIALS_TO_CRASH = 50
_MOST_ENTRIES_WRITTEN = 2500


def explain(student: Student, trials: Trials, finding: Finding) -> Evidence:
    """The world is confirmed again in a process that has seen no other, as the lines would be."""
    failure = finding.attempts[-1].observation.failure
    if failure and not tells_something(failure):
        return Evidence()
    hint = hints.from_failure(failure) if failure else None
    if failure and failure.kind in TOO_COSTLY_TO_REPEAT:
        return Evidence(describe(finding, trials), hint)
    shrunk = _Shrinker(trials, finding).shrink()
    simplest = _again(trials, shrunk, finding) or finding
    for world in dict.fromkeys([simplest.world, finding.world]):
        student.restart()
        if fresh := _again(trials, world, finding):
            return Evidence(describe(fresh, trials), hint)
    shown = describe(simplest, trials)
    # A world that failed nearly every time does not pass by chance.
    nearly_always = len(simplest.failures) >= 0.8 * len(simplest.attempts) > 1
    if nearly_always and not student.out_of_time:
        return Evidence(replace(shown, after_other_call=True), hints.STATE)
    return Evidence(shown, hint)


def _again(trials: Trials, world: LegalWorld, like: Finding) -> Finding | None:
    found = trials.test(world)
    return found if found and _ending(found.attempts) == _ending(like.attempts) else None


def _ending(attempts: list[Attempt]) -> str | None:
    failure = attempts[-1].observation.failure
    return failure.kind if failure else None


class _Shrinker:
    """Takes each simpler world that goes wrong in the same way, and about as often."""

    def __init__(self, trials: Trials, finding: Finding) -> None:
        self._trials = trials
        self._limit = trials.work + _WORK
        self._ending = _ending(finding.attempts)
        self._rate = len(finding.failures) / len(finding.attempts)
        self._world = finding.world

    def shrink(self) -> LegalWorld:
        before = None
        while self._world is not before and self._has_work():
            before = self._world
            if (merged := before.merged()).points < before.points:
                self._world = merged
            self._plainer_weights()
            parts = *self._world.parts, self._world.counts
            simplify(self._world.axes, parts, self._accepts_parts, self._has_work)
            if self._world is before and before.points > _FEW_POINTS:
                any(map(self._accepts, islice(_subsets(before), _SUBSETS_TRIED)))
        self._limit += _WORK // 4
        self._plainer_weights()
        return self._world

    def _has_work(self) -> bool:
        return self._trials.work < self._limit

    def _plainer_weights(self) -> None:
        world = self._world
        total = world.counts.sum() // np.gcd.reduce(world.counts)
        rounded = (np.maximum(np.rint(world.weights * each), 1) for each in _DENOMINATORS)
        options = (np.ones(world.points), *rounded)
        plainer = dict.fromkeys(tuple(map(int, each)) for each in options if each.sum() < total)
        any(self._accepts(world.weighted(each)) for each in plainer)

    def _accepts_parts(self, parts: Parts) -> bool:
        return self._accepts(self._world.with_parts(parts[:-1], parts[-1]))

    def _accepts(self, world: LegalWorld | None) -> bool:
        if not (world and self._has_work() and self._goes_wrong(world)):
            return False
        self._world = world
        return True

    def _goes_wrong(self, world: LegalWorld) -> bool:
        needed = 1 if self._ending else 6
        spare = 1 if self._ending else math.ceil(needed / min(self._rate, 0.8)) - needed
        while needed > 0 and spare >= 0:
            attempts = self._trials.run(world, min(needed, spare + 1))
            if ending := _ending(attempts):
                if ending not in ("crash", "invalid"):
                    self._limit -= _WORK if ending in TOO_COSTLY_TO_REPEAT else _RESTART_WORK
                return ending == self._ending
            failures = 0 if self._ending else sum(each.failed for each in attempts)
            needed, spare = needed - failures, spare - (len(attempts) - failures)
        return needed <= 0


def _subsets(world: LegalWorld) -> Iterator[LegalWorld | None]:
    """A few of the heaviest points, evenly weighted. Dropping one at a time can miss these."""
    heaviest = np.argsort(-world.counts, kind="stable")[:7]
    for size in range(2, _FEW_POINTS + 1):
        for rows in combinations(np.sort(heaviest), size):
            part = world.on(np.array(rows))
            yield part and part.weighted(np.ones(size, np.int64))


def describe(finding: Finding, trials: Trials) -> Example:
    world, failures = finding.world, finding.failures
    adversary, last = world.adversary, finding.attempts[-1]
    shown, share = (last, 1.0) if last.observation.failure else _typical(failures)
    seen, errors = shown.observation, [each.error for each in failures]
    repeats = _TRIALS_TO_CRASH if seen.failure else len(finding.attempts)
    picture = None
    if adversary.picture and not seen.failure:
        picture = adversary.picture(shown.hypothesis, world.weights, *world.arguments)
    low, high = success_interval(
        trials.plan(world.sizes.delta), len(finding.attempts), len(failures)
    )
    disproof = Disproof(
        points=world.points,
        target=adversary.target(*world.parts) if adversary.target else "",
        examples=seen.reply.drawn if seen.case.has_oracle else world.sizes.m,
        oracle=seen.case.has_oracle,
        eps=world.sizes.eps,
        delta=world.sizes.delta,
        excess=world.bound.excess,
        trials=len(finding.attempts),
        failures=len(failures),
        interval=(1 - high, 1 - low),
        errors=[] if seen.failure else [*dict.fromkeys(map(_error, (min(errors), max(errors))))],
        picture=picture,
    )
    return Example(
        function=world.task.name,
        tables=_tables(world, shown),
        shape={},
        returned=None if seen.reply.failure else answers.show(seen.reply.value),
        failure=seen.failure or Failure("wrong", _verdict(world, shown)),
        printed=seen.reply.printed,
        code=_lines(world, shown, repeats, rare=share < 0.5),
        disproof=disproof,
    )


def _typical(failures: list[Attempt]) -> tuple[Attempt, float]:
    """One with the commonest answer, and the share of them that have it."""
    texts = [answers.show(each.observation.reply.value) for each in failures]
    ((commonest, times),) = Counter(texts).most_common(1)
    return failures[texts.index(commonest)], times / len(failures)


def _plain(value: float) -> str:
    """A fraction where a short one is exact, since the weights are fractions."""
    fraction = Fraction(value).limit_denominator(100)
    return str(fraction) if abs(fraction - value) < 1e-9 else f"{value:.4g}"


def _error(value: float) -> str:
    """Not "1", which would read as the start of "1 in 9"."""
    text = _plain(value)
    return f"{text}.0" if text.isdigit() else text


def _verdict(world: LegalWorld, attempt: Attempt) -> str:
    error = f"{_error(attempt.error)}, which is over ε = {world.sizes.eps:g}."
    if world.bound.excess:
        return f"Its error exceeds that of the best in the class by {error}"
    wrong = np.flatnonzero(world.mistakes(attempt.hypothesis)).tolist()
    rows = f"row{'s' if len(wrong) > 1 else ''} {', '.join(map(str, wrong))}"
    where = f"It mislabels {rows}, so its" if 0 < len(wrong) <= 6 else "Its"
    return f"{where} error is {error}"


def _named(world: LegalWorld, attempt: Attempt) -> dict[str, Any]:
    """The points, each once, and the call's other arguments."""
    names = world.task.parameters
    if not attempt.observation.case.has_oracle:
        return dict(zip(names, world.arguments, strict=False))
    given = zip(names, attempt.observation.case.arguments, strict=False)
    others = {name: each for name, each in given if not isinstance(each, Oracle)}
    return dict(zip("Xy", world.arguments, strict=True)) | others


def _tables(world: LegalWorld, attempt: Attempt) -> list[Table]:
    named = list(_named(world, attempt).items())
    rows = world.adversary.row_arguments
    weights: Array = np.array([_plain(each) for each in world.weights.tolist()])
    points = example.table([*(named[i] for i in rows), ("weight", weights)])
    return [points, *example.tables([each for i, each in enumerate(named) if i not in rows])]


def _lines(world: LegalWorld, attempt: Attempt, trials: int, rare: bool) -> str:
    """Counts the answers to new samples. If `attempt`'s is `rare`, they repeat its sample too."""
    if world.size > _MOST_ENTRIES_WRITTEN:
        return ""
    task, named = world.task, _named(world, attempt)
    drawn = [list(named)[i] for i in world.adversary.row_arguments]
    counts = world.counts // np.gcd.reduce(world.counts)
    lines = [
        "from collections import Counter",
        "import numpy as np",
        f"from solution import {task.name}",
        *(f"{name} = {literal(value)}" for name, value in named.items()),
        f"weights = {literal(counts)} / {counts.sum()}",
        "rng = np.random.default_rng(0)",
    ]

    def argument(name: str) -> str:
        if name in drawn:
            return f"{name}[rows]"
        return f"{name}.copy()" if isinstance(named.get(name), np.ndarray) else name

    body = _call(task, ", ".join(map(argument, task.parameters)), drawn[0])
    if attempt.observation.case.has_oracle:
        (oracle,) = set(task.parameters) - set(named)
        parameter = sample = ""
        lines += [
            f"def {oracle}(k=None):",
            f"    rows = rng.choice({world.points}, size=k if k is None else int(k), p=weights)",
            "    return X[rows].copy(), y[rows]",
        ]
    else:
        parameter, sample = "rows", "sample()"
        lines.append(f"sample = lambda: rng.choice({world.points}, {world.sizes.m}, p=weights)")
    lines += [f"def trial({parameter}):", *(f"    {line}" for line in body)]
    if rare and attempt.rows is not None and len(attempt.rows) <= _MOST_ENTRIES_WRITTEN:
        lines.append(f"print(trial({attempt.rows.tolist()}))  # The trial that is shown.")
    lines.append(f"print(Counter(str(trial({sample})) for _ in range({trials})).most_common(5))")
    return "\n".join(lines)


def _call(task: Task, arguments: str, points: str) -> list[str]:
    if not task.returns_predictor:
        return [f"return {task.name}({arguments})"]
    made = [f"h = {task.name}()", f"h.fit({arguments})"]
    return [
        *(made if task.fits else [f"h = {task.name}({arguments})"]),
        f'return getattr(h, "predict", h)({points}.copy())',
    ]
