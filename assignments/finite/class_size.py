"""Counting the hypotheses in the lecture's classes."""

from grader import Clues, Problem, Rng, Sizes, Task

problem = Problem("Counting hypotheses")

_BORDERS = (20, 30, 31, 32, 34, 39, 40, 53, 62, 63, 64, 646, 647, 1000)
_CORNERS = ((1, 1), (1, 64), (20, 1), (20, 64), (1, 16), (2, 21), (1, 32), (15, 64))


@problem.formula(lambda n: 3**n)
def count_disjunctions(n: int) -> int:
    """The number of disjunctions over n variables that mention each variable at most once.

    1 ≤ n ≤ 1,000.
    """


@problem.formula(lambda n: 2**n)
def count_parities(n: int) -> int:
    """The number of different functions that are an XOR of some of n variables.

    1 ≤ n ≤ 1,000.
    """


@problem.formula(lambda n: 2 ** (n + 1))
def count_literal_parities(n: int) -> int:
    """The number of different functions that are an XOR of some of the 2n literals.

    1 ≤ n ≤ 1,000.
    """


@problem.formula(lambda n: 2**n)
def count_labellings(n: int) -> int:
    """The number of functions from a domain of n points to the labels 0 and 1.

    1 ≤ n ≤ 1,000.
    """


@problem.formula(lambda n: n + 1)
def count_threshold_labellings(n: int) -> int:
    """The number of ways in which thresholds can label n different points of the real line.

    1 ≤ n ≤ 1,000.
    """


@problem.formula(lambda d, bits: 2 ** (bits * (d + 1)))
def count_stored_halfspaces(d: int, bits: int) -> int:
    """The number of ways to store sign(a·x - θ) in d dimensions, at `bits` bits a number.

    1 ≤ d ≤ 20 and 1 ≤ bits ≤ 64.
    """


def _add_cases(task: Task) -> None:
    @task.cases(12)
    def small(rng: Rng, s: Sizes) -> tuple[int]:
        """n is at most 20."""
        return (1 + s.case if s.case < 3 else rng.integers(4, 21),)

    @task.cases(8)
    def large(rng: Rng, s: Sizes) -> tuple[int]:
        """n is from 64 to 1,000, and the count must still be exact."""
        return (rng.integers(64, 1001),)

    @task.cases(len(_BORDERS))
    def borders(rng: Rng, s: Sizes) -> tuple[int]:
        """The largest n, and those at which a count outgrows a machine integer or a float."""
        return (_BORDERS[s.case],)


for counter in problem.tasks:
    if counter.parameters == ["n"]:
        _add_cases(counter)


@count_stored_halfspaces.cases(12)
def few_bits(rng: Rng, s: Sizes) -> tuple[int, int]:
    """Up to five dimensions, and up to eight bits a number."""
    return rng.integers(1, 6), rng.integers(1, 9)


@count_stored_halfspaces.cases(8)
def machine_words(rng: Rng, s: Sizes) -> tuple[int, int]:
    """Up to 20 dimensions, and 32 or 64 bits a number."""
    return rng.integers(1, 21), rng.choice([32, 64])


@count_stored_halfspaces.cases(len(_CORNERS))
def borders(rng: Rng, s: Sizes) -> tuple[int, int]:
    """The ends of both ranges, and counts that just outgrow a machine integer or a float."""
    return _CORNERS[int(s.case)]


@count_disjunctions.hint
def both_signs(clues: Clues) -> bool:
    """You also count disjunctions that hold a variable together with its negation. Here each
    variable is mentioned at most once."""
    return clues.always(lambda answer, n: answer in (4**n, 3**n + 1))


@count_disjunctions.hint
def no_negations(clues: Clues) -> bool:
    """You give each variable two options. In how many ways can it appear, or not appear?"""
    return clues.always(lambda answer, n: answer == 2**n)


@count_literal_parities.hint
def formulas_not_functions(clues: Clues) -> bool:
    """You count formulas, but many of them are the same function. Compare ¬x₁ ⊕ ¬x₂ with
    x₁ ⊕ x₂."""
    return clues.always(lambda answer, n: answer in (3**n, 4**n))


@count_stored_halfspaces.hint
def no_offset(clues: Clues) -> bool:
    """You are one stored number short. What does a halfspace need besides its d weights?"""
    return clues.right_for(lambda d, bits: (d - 1, bits))


def extreme_case(clues: Clues) -> bool:
    """Your count is always too low by one or two. Do you include the constant functions?"""
    return any(
        clues.fixed_by(lambda answer, *sizes, missed=missed: answer + missed) for missed in (1, 2)
    )


for counter in problem.tasks:
    counter.hint(extreme_case)
