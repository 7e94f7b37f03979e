"""What the parts of a result mean, in a student's words. Everything here is plain text."""

import math
from fractions import Fraction

from grader.feedback import troubles
from grader.grading.record import (
    BINS_PER_EPS,
    CheckResult,
    Disproof,
    Example,
    Fault,
    GroupResult,
    Result,
    ScenarioResult,
    SearchResult,
)

SEARCH = (
    "Hidden draws are never shown, and the public ones gave no input to show instead. This command "
    "tries many more public draws on your own machine:"
)
_QUESTIONS = {
    "exact": "Is it the algorithm that was asked for?",
    "pac": "Does it meet (ε, δ) on average in each of these scenarios?",
    "adversary": "Can a search find one distribution and target on which it misses (ε, δ)?",
    "efficiency": "Does it finish on an input far beyond brute force?",
}
_VERDICTS = {
    "certified": "Certified: the trials show, with 99% confidence, a success rate of at least "
    "1 − δ over this scenario's draws. That says nothing of other distributions.",
    "borderline": "Borderline: the success rate is so close to 1 − δ that the trials could not "
    "tell which side it is on. The doubt goes to you, so it earns credit.",
    "refuted": "Refuted: the success rate is below 1 − δ, by too much to be bad luck.",
}


def number(value: float) -> str:
    return f"{value:,.10g}"


def count(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'s' * (amount != 1)}"


def points(earned: float, most: float) -> str:
    return f"{number(earned)} / {number(most)}"


def graded(result: Result) -> str:
    if result.fingerprint is None:
        return f"Checked {result.graded_file} on public draws."
    return f"Graded {result.graded_file} on hidden draws. Any input shown is from public ones."


def total(result: Result) -> str:
    if result.faults:
        return f"No total: {count(len(result.faults), 'check')} could not be graded."
    return f"Total: {points(result.score, result.max_score)}"


def name(check: CheckResult) -> str:
    """What tells a check from the others of its problem or suite."""
    return check.title if check.kind == "suite" else check.kind


def score(check: CheckResult) -> str:
    """A check that was not graded has none, and one without points only informs."""
    return "" if check.outcome.fault or not check.points else points(check.score, check.points)


def standing(check: CheckResult) -> str:
    return ", ".join(filter(None, [check.outcome.status, score(check)]))


def question(check: CheckResult) -> str:
    return _QUESTIONS.get(check.kind, "")


def credit_rule(check: CheckResult) -> str:
    if check.outcome.scenarios:
        return "All or nothing: every scenario must be certified or borderline."
    if check.outcome.search:
        return "All or nothing: the points are yours unless it finds one."
    if check.kind in _QUESTIONS and len(check.outcome.groups) > 1:
        return "Each group of inputs that is wholly right earns an equal share of the points."
    return "Every input must get a right answer." if check.kind in _QUESTIONS else ""


def not_graded(fault: Fault) -> str:
    culprit = "the assignment" if fault.whose == "author" else "the grader"
    return (
        f"This check was not graded because of a fault in {culprit}, not in your code. "
        "Please tell the course staff."
    )


def group(group: GroupResult) -> str:
    why = f" ({troubles.label(group.failure)})" if group.failure else ""
    return f"{group.passed:,} of {group.total:,} right{why}"


def all_right(groups: list[GroupResult]) -> str:
    total = sum(group.total for group in groups)
    return f"Right on {count(total, 'input')}: {', '.join(group.name for group in groups)}."


def undefined(functions: str) -> str:
    return (
        f"Your file does not define {functions}. Use the starter's spelling, at the top level "
        "of the file."
    )


def search(found: SearchResult, shown: bool = False) -> str:
    """Where a disproof is `shown`, it has counts of its own."""
    if not found.failure:
        return (
            f"No disproof in {count(found.worlds, 'distribution')}. That is no proof that there "
            "is none."
        )
    if found.failure == "wrong" and shown:
        return "Refuted: it found one, on which too many trials failed to be bad luck."
    if found.failure == "wrong":
        return (
            f"Refuted: on one fixed distribution and target, {found.failures:,} of "
            f"{count(found.trials, 'trial')} failed, which is too many to be bad luck."
        )
    return f"Stopped: a call gave no usable answer ({troubles.label(found.failure)})."


def error_name(excess: bool) -> str:
    return "excess error" if excess else "error"


def verdict(scenario: ScenarioResult) -> str:
    return scenario.verdict or ("stopped" if scenario.failure else "not run")


def tally(scenario: ScenarioResult) -> str:
    if scenario.failure:
        return f"{troubles.label(scenario.failure)} in trial {scenario.trials + 1:,}"
    if not scenario.trials:
        return "no trials"
    return (
        f"{count(scenario.trials, 'trial')}, {count(scenario.failures, 'failure')}, "
        f"success rate {_percentages(scenario.interval)}"
    )


def _percentages(interval: tuple[float, float]) -> str:
    """Rounded outwards, so that it still holds."""
    low, high = (round(1000 * end, 6) for end in interval)
    return f"{math.floor(low) / 10:g}% to {math.ceil(high) / 10:g}%"


def terms(scenario: ScenarioResult) -> str:
    """What one trial was given, and what it had to achieve."""
    aim = f"{error_name(scenario.excess)} ≤ {scenario.eps:g}"
    sentences = [f"Needs {aim} in {100 * (1 - scenario.delta):g}% of trials."]
    if not scenario.oracle:
        sentences.append(f"Each trial has {count(scenario.examples, 'example')}.")
    return " ".join([*sentences, caveats(scenario)]).strip()


def caveats(scenario: ScenarioResult) -> str:
    sentences = []
    if scenario.oracle and scenario.trials:
        sentences.append(f"Your learner drew {count(scenario.examples, 'example')} on average.")
    if scenario.tolerance:
        sentences.append(
            f"Error was estimated on fresh points, with a tolerance of {scenario.tolerance:g}: "
            f"a true error up to {scenario.eps + scenario.tolerance:g} may count as a success."
        )
    return " ".join(sentences)


def legend(scenarios: list[ScenarioResult]) -> list[str]:
    """How to read the verdicts that occur among `scenarios`."""
    found = {scenario.verdict for scenario in scenarios}
    meanings = [text for word, text in _VERDICTS.items() if word in found]
    if meanings:
        meanings.insert(
            0,
            "A trial runs your learner on a fresh sample, and is a failure if the true error is "
            "over ε. With noisy labels it is the excess error that counts: how far yours is above "
            "the best in the class. Each end of the success rate's range holds with 99% "
            "confidence.",
        )
    if any(scenario.failure for scenario in scenarios):
        meanings.append(
            "Stopped: a call gave no usable answer. That ends a scenario at once, and is not one "
            "of the failures that δ allows."
        )
    if any(verdict(scenario) == "not run" for scenario in scenarios):
        meanings.append("Not run: an earlier scenario ran out of time.")
    return meanings


def error_ranges(scenario: ScenarioResult) -> list[tuple[str, int]]:
    """The trials by their error, in whole steps of ε."""
    bins = scenario.error_bins
    totals = [sum(bins[at : at + BINS_PER_EPS]) for at in range(0, len(bins), BINS_PER_EPS)]
    return list(zip(("up to ε", "ε to 2ε", "2ε to 3ε", "over 3ε"), totals, strict=False))


def example_heading(example: Example) -> str:
    if example.disproof:
        return _disproof_heading(example.disproof, example.after_other_call)
    sizes = ", ".join(f"{axis}: {size:,}" for axis, size in example.shape.items())
    when = ", but only after an earlier call" * example.after_other_call
    return f"{example.function} goes wrong on this input{when}" + f" ({sizes})" * bool(sizes)


def _disproof_heading(found: Disproof, after_other_call: bool) -> str:
    where = "this point" if found.points == 1 else f"these {found.points:,} points"
    given = ["these weights"] if found.points > 1 else []
    given += ["this target" if found.target else "these labels" if given else "this label"]
    world = f"On {where}, with {' and '.join(given)},"
    if not found.errors:
        return f"{world} your code gave no usable answer."
    error = found.errors[0] if len(found.errors) == 1 else f"from {' to '.join(found.errors)}"
    allowed = Fraction(found.delta).limit_denominator(10_000)
    return (
        f"{world} your {error_name(found.excess)} was {error} in {found.failures:,} of "
        f"{count(found.trials, 'trial')}{', after earlier calls' if after_other_call else ''}; the "
        f"theorem lets {count(allowed.numerator, 'trial')} in {allowed.denominator:,} fail."
    )


def disproof_terms(found: Disproof) -> str:
    """What a trial in the world was, and how often one fails."""
    sentences = [f"The target is {found.target}."] if found.target else []
    if found.oracle and not found.errors:
        sentences.append("The oracle draws from these rows.")
    elif found.oracle:
        drawn = count(found.examples, "example")
        sentences.append(f"The oracle draws from these rows, and the trial below took {drawn}.")
    else:
        sentences.append(
            f"Each trial draws m = {count(found.examples, 'example')} from these rows, which the "
            f"theorem says is enough for ε = {found.eps:g} and δ = {found.delta:g}."
        )
    if found.errors:
        sentences.append(
            f"Your failure rate here is {_percentages(found.interval)}, with 99% confidence at "
            "each end."
        )
    return " ".join(sentences)
