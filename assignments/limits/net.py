"""An ε/4-net for a distribution on [0, 1] that may have atoms.

A case holds whole-number counts, which become the masses, so that shrinking keeps a distribution.
"""

import math
from typing import Any

import numpy as np

from grader import Array, Clues, Invalid, Problem, Rng, Sizes, Wrong, answers

from .constructions import ROUNDING, at_most

problem = Problem("An ε/4-net")

Case = tuple[Array, Array, Array, float]
_MAX_LISTED = 10_000
_TOO_MANY = "strictly between 0 and 1"
_GRID = 1000
_CLOSEST_ENDS = 1e-6
_DENSEST = 1000


def read(answer: Any, *question: Any) -> Array:
    """The distinct points in order, with 0 and 1."""
    points = answers.numbers(at_most(answer, _MAX_LISTED, "points"))
    if (outside := abs(points - 0.5) > 0.5 + ROUNDING).any():
        raise Invalid(f"The points must lie in [0, 1], but one is {points[outside][0]:g}.")
    return np.unique(np.append(points.clip(0, 1), [0, 1]))


def gap_masses(net: Array, low: Array, high: Array, mass: Array) -> Array:
    """The mass strictly between each two neighbours. An atom within rounding of one is on it."""
    atom = low == high
    shares = ((net[:, None] - low[~atom]) / (high - low)[~atom]).clip(0, 1)
    gap = net.searchsorted(low[atom] - ROUNDING)
    missed = net[gap] > low[atom] + ROUNDING
    atoms = np.bincount(gap[missed] - 1, mass[atom][missed], len(net) - 1)
    return np.asarray(np.diff(shares @ mass[~atom]) + atoms)


def verify(net: Array, low: Array, high: Array, mass: Array, eps: float) -> None:
    if (inner := len(net) - 2) > (allowed := math.ceil(4 / eps) + 1):
        raise Wrong(f"You have {inner:,} points {_TOO_MANY}, but may have only {allowed:,}.")
    masses = gap_masses(net, low, high, mass)
    if masses[worst := masses.argmax()] > eps / 4 + ROUNDING:
        raise Wrong(
            f"The open gap from {net[worst]:.9g} to {net[worst + 1]:.9g} has mass "
            f"{masses[worst]:.9g}, which is over ε/4 = {eps / 4:g}."
        )


def _is_distribution(low: Array, high: Array, counts: Array, eps: float) -> bool:
    in_order = (np.diff(np.column_stack([low, high]).ravel()) >= 0).all()
    atoms = low[low == high]
    # What the handout promises must hold of a shrunk case too, whose pieces have grown heavier.
    apart = (np.diff(np.unique([low, high])) > _CLOSEST_ENDS).all()
    spread = (counts <= _DENSEST * (high - low + 1e-15) * counts.sum())[low < high].all()
    distinct = len(np.unique(atoms)) == len(atoms)
    return bool(in_order and counts.all() and distinct and apart and spread)


@problem.function(
    read=read,
    verify=verify,
    axes=("pieces", "pieces", "pieces"),
    legal=_is_distribution,
    arguments=lambda low, high, counts, eps: (low, high, counts / counts.sum(), eps),
)
def quarter_net(low: Array, high: Array, mass: Array, eps: float) -> list[float]:
    """Cut [0, 1] so that no open gap between neighbouring cuts has probability over eps / 4.

    Piece i of the distribution spreads mass[i] evenly from low[i] to high[i], or is an atom if
    those are equal. There are 1 to 400 pieces. They come in order from left to right, and may touch
    but not overlap. eps is from 0.002 to 1.

    Return the cuts, in any order. 0 and 1 are cuts whether you list them or not, and there may be
    at most ceil(4 / eps) + 1 others.
    """


def _edges(rng: Rng, count: int) -> Array:
    return np.asarray(np.sort(rng.permutation(_GRID - 1)[:count] + 1) / _GRID)


def _case(rng: Rng, low: Array, high: Array, heaviest: int = 40) -> Case:
    eps = rng.choice([0.4, 0.3, 0.25, 0.2, 0.1, 0.07, 0.02])
    return low, high, rng.integers(1, heaviest + 1, size=len(low)), eps


@quarter_net.cases(20)
def continuous(rng: Rng, s: Sizes) -> Case:
    """No atoms: a density that steps up and down across all of [0, 1]."""
    edges = np.concatenate([[0], _edges(rng, rng.integers(0, 6)), [1]])
    return _case(rng, edges[:-1], edges[1:])


@quarter_net.cases(20)
def empty_stretches(rng: Rng, s: Sizes) -> Case:
    """No atoms, and no mass at all between the pieces."""
    edges = _edges(rng, 2 * rng.integers(1, 6))
    return _case(rng, edges[::2], edges[1::2])


@quarter_net.cases(20)
def heavy_atoms(rng: Rng, s: Sizes) -> Case:
    """A few atoms, sometimes at 0 or 1, most of them heavier than ε/4."""
    points = np.unique(rng.integers(0, 11, size=rng.integers(1, 6))) / 10
    return _case(rng, points, points)


@quarter_net.cases(12)
def light_atoms(rng: Rng, s: Sizes) -> Case:
    """More atoms than the net may have points."""
    points = _edges(rng, rng.integers(210, 400))
    return _case(rng, points, points, heaviest=rng.choice([1, 9]))


@quarter_net.cases(30)
def spikes_and_slabs(rng: Rng, s: Sizes) -> Case:
    """Atoms at the ends of even stretches, and between them."""
    edges = _edges(rng, rng.integers(2, 7)).repeat(2)
    kept = rng.coins(0.8, len(edges) - 1) == 1
    kept[:2] = True
    return _case(rng, edges[:-1][kept], edges[1:][kept])


def _pieces(eps: float, *pieces: tuple[float, float, int]) -> Case:
    low, high, counts = map(np.array, zip(*pieces, strict=True))
    return low, high, counts, eps


@quarter_net.cases(8)
def extremes(rng: Rng, s: Sizes) -> Case:
    """The smallest and largest ε, 1 piece and 400, and atoms at 0 and 1."""
    edges = np.arange(401) / 400
    shapes = [
        _pieces(1.0, (0.0, 1.0, 1)),
        _pieces(0.9, (0.0, 1.0, 1)),
        _pieces(0.002, (0.0, 0.25, 2), (0.5, 1.0, 1)),
        _pieces(1.0, (0.0, 0.0, 1)),
        _pieces(0.002, (1.0, 1.0, 1)),
        _pieces(0.3, (0.0, 0.0, 1), (0.0, 1.0, 2), (1.0, 1.0, 1)),
        (edges[:-1], edges[1:], rng.integers(1, 4, size=400), 0.25),
        (edges[1:], edges[1:], np.append(np.ones(399, np.int64), 100), 0.25),
    ]
    return shapes[int(s.case)]


@quarter_net.cases(6)
def fine_detail(rng: Rng, s: Sizes) -> Case:
    """Pieces that are very short, close or light, and atoms that only just overfill a gap."""
    x, short = rng.uniform(0.6, 0.9), 2.0**-19
    spread = ((np.arange(8) + rng.uniform(0.1, 0.9, size=8)) / 8).tolist()

    def atoms(*counts: int) -> list[tuple[float, float, int]]:
        return [(point, point, count) for point, count in zip(spread, counts, strict=False)]

    # Out of 10**8 in all, so that one count is a mass of 1e-8.
    shapes = [
        _pieces(0.004, (0.0, 0.5, 799), (x, x + short, 1)),
        _pieces(0.4, (x, x, 1), (x + short, x + short, 1), (x + 2 * short, x + 2 * short, 1)),
        _pieces(0.4, (0.0, 0.25, 25_000_000), (0.4, 0.4, 1), (x, 1.0, 74_999_999)),
        _pieces(0.5, *atoms(*[12_500_001] * 7, 12_499_993)),
        _pieces(0.5, *atoms(*[6_250_000, 6_250_001] * 3, 62_499_997)),
        _pieces(0.5, *atoms(*[12_500_000] * 8)),
    ]
    return shapes[int(s.case)]


@quarter_net.hint
def too_many_points(clues: Clues) -> bool:
    """Your net is too large. A gap may hold a full ε/4, and so may hold several light atoms."""
    return clues.fails_with(_TOO_MANY)


@quarter_net.hint
def not_quartered(clues: Clues) -> bool:
    """Your gaps hold up to ε. They may hold only a quarter of that."""
    return clues.right_for(lambda low, high, mass, eps: (low, high, mass, 4 * eps))


@quarter_net.hint
def evenly_spaced(clues: Clues) -> bool:
    """Your points are evenly spaced. It is the probability of a gap that must be small, not its
    length."""
    return clues.always(lambda answer, *question: np.ptp(np.diff(read(answer))[:-1]) < ROUNDING)


@quarter_net.hint
def atoms(clues: Clues) -> bool:
    """It goes wrong only when there are atoms. An atom cannot be split: where must it lie if it
    is too heavy for any gap?"""
    return clues.only_when(lambda low, high, mass, eps: (low == high).any(), share=0.2)


@quarter_net.hint
def whole_pieces(clues: Clues) -> bool:
    """You cut only at the ends of pieces. A heavy piece has to be cut inside, too."""
    return clues.always(
        lambda answer, low, high, mass, eps: np.isin(answer, [0, 1, *low, *high]).all()
    )
