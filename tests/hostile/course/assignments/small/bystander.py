from grader import Problem

from .attacked import large

problem = Problem("Tripling")


@problem.formula(lambda x: 3 * x)
def triple(x):
    """Return three times x."""


triple.cases(5)(large)
