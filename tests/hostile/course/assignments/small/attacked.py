from grader import Problem

problem = Problem("Doubling")


@problem.formula(lambda x: 2 * x)
def double(x):
    """Return twice x."""


@double.cases(5)
def large(rng, s):
    """Numbers that nobody could guess."""
    return (rng.integers(10**14, 10**15),)
