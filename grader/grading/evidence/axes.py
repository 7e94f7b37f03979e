"""Named dimensions of a case's parts, so that rows or variables can be dropped from all at once."""

from typing import NamedTuple

import numpy as np

from grader.grading.task import Parts
from grader.theory.arrays import Array


class Layout(NamedTuple):
    """`indexes` names the axis that this part's values are positions along, if any."""

    dimensions: list[str]
    indexes: str


class Axes:
    def __init__(self, names: tuple[str, ...]) -> None:
        split = (name.partition("->") for name in names)
        self.layouts = [Layout(own.split(), other.strip()) for own, _, other in split]

    def lengths(self, parts: Parts) -> dict[str, int]:
        return {
            name: length
            for layout, part in zip(self.layouts, parts, strict=False)
            if layout.dimensions
            for name, length in zip(layout.dimensions, np.shape(part), strict=False)
        }

    def keep(self, parts: Parts, axis: str, kept: Array) -> Parts | None:
        """Only the positions where `kept` is true, or None if that leaves an axis empty."""
        if not kept.any():
            return None
        result = list(parts)
        for i, layout in enumerate(self.layouts):
            if layout.indexes == axis:
                trimmed = self.keep(tuple(result), layout.dimensions[0], kept[result[i]])
                if trimmed is None:
                    return None
                result = list(trimmed)
                result[i] = (kept.cumsum() - 1)[result[i]]
        for i, layout in enumerate(self.layouts):
            for position, name in enumerate(layout.dimensions):
                if name == axis:
                    result[i] = np.compress(kept, result[i], axis=position)
        return tuple(result)
