"""Every right answer and known mistake in reference/, under a few secrets."""

import pytest
from support import COURSE, SECRET, assignment, graded

from grader.course import expectations
from grader.course.known import mistakes, right_answers

SECRETS = [SECRET, "a second secret", "a third secret"]
PROBLEMS = [(name, problem) for name in COURSE.names for problem in assignment(name).problems]
each_problem = pytest.mark.parametrize(("name", "problem"), PROBLEMS)


def spread(known, problem):
    """One secret for each submission. `pacgrade validate --secrets` tries every pair."""
    own = [each for each in known if each.problem == problem]
    return [(each, SECRETS[i % len(SECRETS)]) for i, each in enumerate(own)]


@each_problem
def test_the_reference_gets_full_marks(sandbox, name, problem):
    source = (COURSE.reference / name / "solution.py").read_text()
    for secret in SECRETS[:2]:
        result = graded(sandbox, source, problem, name=name, secret=secret)
        assert expectations.against_right_answer(result) == []


@each_problem
def test_other_right_answers_get_full_marks(sandbox, name, problem):
    known = spread(right_answers(COURSE, name), problem)
    assert len(known) >= 2
    for each, secret in known:
        result = graded(sandbox, each.submission, problem, name=name, secret=secret)
        assert expectations.against_right_answer(result) == [], each.path


@each_problem
def test_mistakes_are_caught_and_most_get_their_hint(sandbox, name, problem):
    known = spread(mistakes(COURSE, name), problem)
    assert len(known) >= 4
    complaints, unhinted = {}, []
    for each, secret in known:
        if "adversary" in assignment(name).problems[problem].kinds:
            assert "adversary" in each.caught_by + each.passes, each.path
        kinds = {"exact", *each.caught_by, *each.passes}
        result = graded(sandbox, each.submission, problem, name=name, secret=secret, kinds=kinds)
        if found := expectations.against_mistake(each, result):
            complaints[each.path.name] = found
        if not expectations.hints(result):
            unhinted.append(each.path.name)
    assert complaints == {}
    assert len(unhinted) <= 0.2 * len(known), unhinted
