"""The libraries that student code can import: what the grading server has, and no more.

Elsewhere more may be installed. It is hidden, so that code fares the same on every machine.
"""

import os
import re
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from importlib import import_module

ON_THE_SERVER = frozenset(
    """
    numpy scipy matplotlib mpl_toolkits pylab contourpy cycler dateutil fontTools kiwisolver PIL
    packaging pyparsing six typing_extensions tzdata
    click colorama exceptiongroup gradescope_utils iniconfig jinja2 landlock latex2mathml
    markdown_it markupsafe mdit_py_plugins mdurl msgspec pluggy psutil py pygments pyseccomp
    pytest _pytest rich tomli yaml
    """.split()  # noqa: SIM905
)
"""What the bundle installs: the promised libraries with what they need, and pacgrade's own."""
NOT_IN_ITS_PYTHON = frozenset(("annotationlib", "compression", "tkinter", "tomllib", "turtle"))
"""Newer than Python 3.10, or packaged apart from it on Ubuntu."""

_SCIPY = "integrate interpolate linalg ndimage optimize signal sparse spatial special stats"
_PRELOADABLE = ("matplotlib.pyplot", *(f"scipy.{name}" for name in _SCIPY.split()))


def is_standard(name: str) -> bool:
    return name in sys.stdlib_module_names and name not in NOT_IN_ITS_PYTHON


def is_available(name: str, packages: Collection[str]) -> bool:
    """`packages` are the modules that the assignment adds."""
    return is_standard(name) or name in ON_THE_SERVER or name in packages


def worth_preloading(files: Mapping[str, bytes]) -> list[str]:
    """The slow libraries that an upload seems to use."""
    code = b"\n".join(files.values())
    names = ["matplotlib.pyplot"] if re.search(rb"\b(?:pyplot|pylab)\b", code) else []
    if b"scipy" in code:
        mentions = b" ".join(re.findall(rb"\b(?:scipy|sp)\.\w+|\bscipy import[^\n]{0,200}", code))
        names += [f"scipy.{part}" for part in _SCIPY.split() if part.encode() in mentions]
    return names


def preload(names: Iterable[str]) -> None:
    """Imports libraries once, in the fork server. It is not confined, so they come from a list."""
    if missing := [name for name in _PRELOADABLE if name in names and name not in sys.modules]:
        with tempfile.TemporaryDirectory() as os.environ["MPLCONFIGDIR"]:
            for name in missing:
                with suppress(ImportError):
                    import_module(name)
