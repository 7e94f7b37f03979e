"""Which of a submission's imports the grading server will lack."""

import re
from collections.abc import Collection

_ALWAYS_THERE = {"numpy", "scipy", "matplotlib", "mpl_toolkits", "pylab"}


def absent_on_server(imports: Collection[str], packages: Collection[str]) -> list[str]:
    """`packages` are requirements, such as "scikit-learn==1.5", whose modules have other names."""
    provided = {_normalised(each) for each in packages}
    absent = [name for name in imports if _normalised(name) not in provided | _ALWAYS_THERE]
    if not (absent and provided):
        return absent
    from importlib.metadata import packages_distributions  # Slow: it reads every installed package.

    owners = packages_distributions()
    return [name for name in absent if provided.isdisjoint(map(_normalised, owners.get(name, ())))]


def _normalised(requirement: str) -> str:
    name = re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]
    return re.sub(r"[-_.]+", "_", name).lower()
