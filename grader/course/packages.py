"""The modules that an assignment's `packages` put on the grading server."""

import re
from collections.abc import Iterable
from functools import cache

from grader.sandbox.worker.libraries import ON_THE_SERVER


def modules_of(requirements: Iterable[str]) -> list[str]:
    """With those of the packages that they need in turn, as far as they are installed here."""
    return sorted({name for each in requirements for name in _modules(each)})


@cache
def _modules(requirement: str) -> frozenset[str]:
    from importlib import metadata  # Slow, and most assignments add no package.

    from packaging.requirements import InvalidRequirement, Requirement

    try:
        pending = [Requirement(requirement.partition(" #")[0])]
    except InvalidRequirement:  # pip also takes a bare address, which names no package.
        return frozenset()
    found, seen = set(), set()
    while pending:
        wanted = pending.pop()
        name = re.sub(r"[-_.]+", "_", wanted.name).lower()
        if name in ON_THE_SERVER or (name, *sorted(wanted.extras)) in seen:
            continue
        seen.add((name, *sorted(wanted.extras)))
        try:
            installed = metadata.distribution(wanted.name)
        except metadata.PackageNotFoundError:
            found.add(name)
            continue
        found.update(path.parts[0].partition(".")[0] for path in installed.files or ())
        found.update((installed.read_text("top_level.txt") or "").split())
        for needed in map(Requirement, installed.requires or ()):
            extras = ({"extra": extra} for extra in wanted.extras or [""])
            if not needed.marker or any(map(needed.marker.evaluate, extras)):
                pending.append(needed)
    return frozenset(filter(str.isidentifier, found))
