"""σ-algebras and the axioms of probability, on a finite space."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes

from .questions import decides, yes_or_no

problem = Problem("Events and axioms")

Event = frozenset[int]
_STEPS = 64
"""Probabilities are multiples of 1/_STEPS, so that floats add them exactly."""


def _sets(events: Array) -> list[Event]:
    return [frozenset(i for i, held in enumerate(row) if held) for row in events.tolist()]


def _show(event: Event) -> str:
    return "{" + ", ".join(map(str, sorted(event))) + "}"


def _missing_complement(events: Array) -> str | None:
    family = _sets(events)
    for event, other in zip(family, _sets(1 - events), strict=True):
        if other not in family:
            return f"{_show(event)} is an event, but its complement {_show(other)} is not"
    return None


def _missing_union(events: Array, disjoint_only: bool = False) -> str | None:
    family = dict.fromkeys(_sets(events))
    for a, b in combinations(family, 2):
        if a | b not in family and not (disjoint_only and a & b):
            return f"{_show(a)} and {_show(b)} are events, but their union is not"
    return None


def not_an_algebra(events: Array) -> str | None:
    """There is always an event, so complements and unions bring the whole space with them."""
    return _missing_complement(events) or _missing_union(events)


def _negative(events: Array, chances: Array) -> str | None:
    lowest = _sets(events)[chances.argmin()]
    return f"{_show(lowest)} has a negative probability" if chances.min() < 0 else None


def _wrong_total(events: Array, chances: Array) -> str | None:
    total = chances[events.all(axis=1)][0]
    return None if total == 1 else f"the whole space has probability {total:g}"


def _not_additive(events: Array, chances: Array) -> str | None:
    chance = dict(zip(_sets(events), chances.tolist(), strict=True))
    for a, b in combinations(chance, 2):
        if not a & b and chance[a] + chance[b] != chance[a | b]:
            return (
                f"{_show(a)} and {_show(b)} are disjoint, with probabilities {chance[a]:g} and "
                f"{chance[b]:g}, but their union has {chance[a | b]:g}"
            )
    return None


def broken_axiom(events: Array, chances: Array) -> str | None:
    return (
        _negative(events, chances)
        or _wrong_total(events, chances)
        or _not_additive(events, chances)
    )


def _are_distinct(events: Array) -> bool:
    return len(set(_sets(events))) == len(events)


@yes_or_no(
    problem,
    not_an_algebra,
    "the whole space, every complement and every union is an event",
    axes=("events outcomes",),
    legal=_are_distinct,
)
def is_sigma_algebra(events: Array) -> bool:
    """Do these events form a σ-algebra on the outcomes 0 to n - 1?

    events: a k × n array of bits, with k from 1 to 32, n from 1 to 8 and no row twice. Row i is 1
    at the outcomes that event i holds.
    """


@yes_or_no(
    problem,
    broken_axiom,
    "all three axioms hold",
    axes=("events outcomes", "events"),
    legal=lambda events, chances: (
        _are_distinct(events) and not not_an_algebra(events) and not (chances * _STEPS % 1).any()
    ),
)
def is_probability_measure(events: Array, chances: Array) -> bool:
    """Does giving event i the probability chances[i] satisfy the three axioms?

    events: a σ-algebra, laid out as above. The chances are multiples of 1/64 from -1 to 2, so sums
    are exact.
    """


def _subsets(rng: Rng, blocks: int) -> Array:
    """Every set of blocks, as a row of bits, in random order."""
    return rng.permutation(2**blocks)[:, None] >> np.arange(blocks) & 1


def _as_outcomes(rng: Rng, subsets: Array) -> Array:
    """Some blocks become several outcomes, which no event separates."""
    blocks = subsets.shape[1]
    owners = np.append(np.arange(blocks), rng.integers(0, blocks, size=rng.choice([0, 0, 1, 3])))
    return subsets[:, owners[rng.permutation(len(owners))]]


def _family(rng: Rng, blocks: int, spoilt: Callable[[Array], Array]) -> tuple[Array]:
    """Half the time a σ-algebra, and otherwise only those of its rows that `spoilt` keeps."""
    subsets = _subsets(rng, blocks)
    return (_as_outcomes(rng, subsets[spoilt(subsets)] if rng.integers(0, 2) else subsets),)


@is_sigma_algebra.cases(30)
def tiny(rng: Rng, s: Sizes) -> tuple[Array]:
    """Up to four events, of which one may be missing."""
    return _family(rng, rng.integers(1, 3), lambda subsets: np.arange(len(subsets)) > 0)


@is_sigma_algebra.cases(30)
def closed_under_unions(rng: Rng, s: Sizes) -> tuple[Array]:
    """Every union and intersection is there, but perhaps not every complement."""
    return _family(rng, rng.integers(2, 5), lambda subsets: subsets[:, 0] <= subsets[:, 1])


@is_sigma_algebra.cases(30)
def closed_under_complements(rng: Rng, s: Sizes) -> tuple[Array]:
    """Every complement is there, but perhaps not every union."""
    return _family(
        rng, rng.integers(3, 6), lambda subsets: (subsets[:, 1:] == subsets[:, :1]).any(axis=1)
    )


@is_sigma_algebra.cases(30)
def overlapping_unions(rng: Rng, s: Sizes) -> tuple[Array]:
    """Every complement and every union of disjoint events is there, but perhaps no more."""
    return _family(rng, 4, lambda subsets: subsets.sum(axis=1) % 2 == 0)


@is_sigma_algebra.cases(18)
def every_small_family(rng: Rng, s: Sizes) -> tuple[Array]:
    """Every family of events on one outcome, and on two."""
    outcomes, family = (1, int(s.case) + 1) if s.case < 3 else (2, int(s.case) - 2)
    events = _subsets(rng, outcomes)
    return (events[family >> events @ (1 << np.arange(outcomes)) & 1 == 1],)


@is_sigma_algebra.cases(20)
def one_flaw(rng: Rng, s: Sizes) -> tuple[Array]:
    """Up to 32 events on 8 outcomes. Any flaw shows in only the first or last events or outcome."""
    subsets = _subsets(rng, 5)
    events = subsets[:, [0, 1, 2, 3, 4, 0, 1, 2]]
    majority = subsets[:, :3].sum(axis=1) >= 2
    smaller = events[subsets[:, 3] == subsets[:, 4]]
    stranger = np.array([1, 0, 0, 0, 0, 0, 0, 0])

    def without(missing: Array) -> Array:
        """The complement of the missing event comes last."""
        kept = events[(events != missing).any(axis=1) & (events == missing).any(axis=1)]
        return np.vstack([kept, 1 - missing])

    spoilt = [
        without(np.zeros(8, np.int64)),
        without(np.ones(8, np.int64)),
        without(np.array([0, 0, 0, 0, 1, 0, 0, 0])),
        np.column_stack([events[:, :7], majority]),
        np.vstack([smaller, stranger, 1 - stranger]),
    ]
    chosen = spoilt[int(s.case) // 4] if s.case % 2 else events
    return (chosen[::-1, ::-1].copy() if s.case // 2 % 2 else chosen,)


def _measure(rng: Rng, blocks: int) -> tuple[Array, Array]:
    """Sets of blocks, and each block's share of _STEPS. Some shares are zero."""
    cuts = np.sort(rng.integers(0, 9, size=blocks - 1)) * (_STEPS // 8)
    return _subsets(rng, blocks), np.diff(cuts, prepend=0, append=_STEPS)


@is_probability_measure.cases(30)
def signs(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Probabilities add as they should, to a total of 1, but some may be negative."""
    subsets, shares = _measure(rng, rng.integers(2, 5))
    if rng.integers(0, 2):
        shares[:2] += (shares[0] + rng.integers(1, 9)) * np.array([-1, 1])
    return _as_outcomes(rng, subsets), subsets @ shares / _STEPS


@is_probability_measure.cases(30)
def totals(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Probabilities add as they should, but the total may be under or over 1."""
    subsets, shares = _measure(rng, rng.integers(1, 5))
    shares[shares.argmax()] += rng.choice([0, 0, -1, 1]) * rng.integers(1, 9)
    return _as_outcomes(rng, subsets), subsets @ shares / _STEPS


@is_probability_measure.cases(40)
def sums(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Each event and its complement add up to 1, but other disjoint events may not add up."""
    subsets, shares = _measure(rng, rng.integers(3, 6))
    steps = subsets @ shares
    if rng.integers(0, 2):
        event = subsets[(subsets.sum(axis=1) == 2).argmax()]
        shift = (subsets == event).all(axis=1).astype(np.int64) - (subsets != event).all(axis=1)
        steps += shift if event @ shares < _STEPS else -shift
    return _as_outcomes(rng, subsets), steps / _STEPS


# The number of blocks, how many of them the wrong event holds, and by how many steps it is wrong.
_WRONG_EVENTS = [
    *((1, held, error) for held, error in [(0, 1), (0, _STEPS), (1, -_STEPS), (1, _STEPS)]),
    *((2, 1, error) for error in (-1, 1)),
    *((5, held, error) for held in range(6) for error in (-1, 1)),
]


@is_probability_measure.cases(4 * len(_WRONG_EVENTS))
def one_wrong_event(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """One probability, the first or the last, may be off: even that of the empty event."""
    blocks, held, error = _WRONG_EVENTS[int(s.case) // 4]
    subsets = _subsets(rng, blocks)
    subsets = subsets[np.argsort(subsets.sum(axis=1) == held, kind="stable")]
    shares = rng.integers(2, 12, size=blocks)
    shares[0] += _STEPS - shares.sum()
    steps = subsets @ shares
    if s.case % 2:
        steps[-1] += error
    order = slice(None, None, (1, -1)[int(s.case) // 2 % 2])
    return _as_outcomes(rng, subsets[order]), steps[order] / _STEPS


@is_probability_measure.cases(8)
def total_just_off(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Probabilities add as they should, to 1 or to one step more or less."""
    subsets, shares = _measure(rng, (1, 4)[int(s.case) // 4])
    shares[shares.argmax()] += (-1, 0, 1, 0)[int(s.case) % 4]
    return _as_outcomes(rng, subsets), subsets @ shares / _STEPS


@is_probability_measure.cases(4)
def two_events(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Only the empty event and the whole space, whose probabilities may have changed places."""
    whole = np.array([0, 1] if s.case < 2 else [1, 0])
    return _as_outcomes(rng, whole[:, None]), np.array([0.0, 1.0] if s.case % 2 else [1.0, 0.0])


@is_probability_measure.cases(12)
def one_negative_event(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Probabilities add as they should, but one, the first or the last, may be negative."""
    lowest, *others = [(-_STEPS, 2 * _STEPS), (-1, 30, 35), (-1, 9, 14, 19, 23)][int(s.case) // 4]
    shares = np.array([lowest, *others] if s.case % 2 else [0, others[0] + lowest, *others[1:]])
    subsets = _subsets(rng, len(shares))
    subsets = subsets[np.argsort(subsets @ shares * (1, -1)[int(s.case) // 2 % 2], kind="stable")]
    return subsets[:, np.arange(8) % len(shares)], subsets @ shares / _STEPS


@is_sigma_algebra.hint
def complements_unchecked(clues: Clues) -> bool:
    """You accept families that lack the complement of one of their events."""
    return clues.only_when(_missing_complement, share=0.3)


@is_sigma_algebra.hint
def disjoint_unions_only(clues: Clues) -> bool:
    """You look at unions of disjoint events only. Events that overlap have a union too."""
    return decides(
        clues, lambda events: not (_missing_complement(events) or _missing_union(events, True))
    )


@is_sigma_algebra.hint
def unions_unchecked(clues: Clues) -> bool:
    """You accept families that lack the union of two of their events."""
    return clues.only_when(_missing_union, share=0.2)


@is_sigma_algebra.hint
@is_probability_measure.hint
def single_outcomes(clues: Clues) -> bool:
    """It goes wrong only when some single outcome is not an event. It does not have to be one."""
    return clues.only_when(
        lambda events, *chances: len(events) < 2 ** events.shape[1], share=0.2
    ) and (not clues.fails_with("The answer is False"))


@is_probability_measure.hint
def signs_unchecked(clues: Clues) -> bool:
    """You accept negative probabilities. That does not follow from the other two axioms."""
    return clues.only_when(_negative)


@is_probability_measure.hint
def total_unchecked(clues: Clues) -> bool:
    """You accept measures under which the whole space does not have probability 1."""
    return clues.only_when(_wrong_total, share=0.2)


@is_probability_measure.hint
def empty_event(clues: Clues) -> bool:
    """It goes wrong only when the empty event has a probability other than 0. That event is
    disjoint from every event, so what does the third axiom say about it?"""
    return clues.only_when(lambda events, chances: chances[~events.any(axis=1)].any())


@is_probability_measure.hint
def sums_unchecked(clues: Clues) -> bool:
    """You accept probabilities that do not add up over some pair of disjoint events."""
    return clues.only_when(_not_additive, share=0.2)


@is_probability_measure.hint
def overlaps_added(clues: Clues) -> bool:
    """You reject real probability measures. Events overlap, and only the probabilities of
    disjoint ones have to add up."""
    return clues.always(lambda answer, events, chances: not answer or (chances > 0).sum() <= 1)
