"""The handout: the author's prose, with every number and rule taken from the settings."""

from typing import NamedTuple, get_args

from markupsafe import Markup

from grader.course.load import load_assignment, load_settings, problem_path
from grader.course.locate import Course
from grader.grading.checks.check import ProblemCheck
from grader.grading.draws import Draws
from grader.grading.record import Kind
from grader.grading.task import Scenario, Task
from grader.kit import starter
from grader.kit.markup import render_file
from grader.kit.pages import fill
from grader.sandbox.lending import Oracle
from grader.uploads import code, reader
from grader.verdict import sequential


class _Section(NamedTuple):
    name: str
    title: str
    text: Markup
    definitions: list[str]
    checks: list[ProblemCheck]


def _examples(check: ProblemCheck, task: Task, scenario: Scenario) -> str:
    """The sample size, or an oracle's cap, which only a trial shows."""
    sizes = scenario.sizes(check.sizes)
    rng, _ = Draws("handout").start((check.name, check.kind, task.name, scenario.name, 0))
    trial = task.trial(scenario, rng, sizes)
    oracle = next((each for each in trial.arguments if isinstance(each, Oracle)), None)
    text = (
        f"you choose: the bound is {sizes.m:,}, the cap {oracle.cap:,}"
        if oracle
        else f"{sizes.m:,}"
    )
    return text + f"; error is estimated, to within {trial.tolerance:.3g}" * bool(trial.tolerance)


def render(course: Course, name: str) -> str:
    """One self-contained page."""
    settings = load_settings(course, name)
    assignment = load_assignment(course, name, settings)
    sections = []
    for problem, own in settings.problems.items():
        checks = [each for each in assignment.select([problem]) if isinstance(each, ProblemCheck)]
        path = problem_path(course, name, problem, own).with_suffix(".md")
        sections.append(
            _Section(
                problem,
                assignment.problems[problem].title,
                render_file(
                    path, {"checks": [each.kind for each in checks], **vars(checks[0].sizes)}
                ),
                [starter.definition(task) for task in starter.graded_tasks(assignment, problem)],
                checks,
            )
        )
    problems = settings.problems.values()
    return fill(
        "handout.html",
        assignment=assignment,
        settings=settings,
        intro=render_file(
            course.folder(name) / "intro.md", {"eps": settings.eps, "delta": settings.delta}
        ),
        sections=sections,
        examples=_examples,
        kinds=[kind for kind in get_args(Kind) if any(kind in each.points for each in problems)],
        unit_tests=[check for check in assignment.checks if check.name not in settings.problems],
        confidence=sequential.CONFIDENCE,
        unfair_loss=sequential.UNFAIR_LOSS,
        unearned=sequential.UNEARNED_CERTIFICATE + sequential.UNEARNED_BORDERLINE,
        reader=reader,
        code_megabytes=code.MAX_CODE_BYTES >> 20,
    )
