"""Landlock rules: read Python and its libraries, write the scratch folder, and nothing else."""

import ctypes
import os
import sys
from collections.abc import Iterator
from glob import escape, glob

from landlock import FSAccess, Ruleset, landlock_abi_version

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /nix/store /etc/ld.so.cache /etc/localtime
    /usr/share/fonts /usr/share/zoneinfo /sys/devices/system/cpu /proc/cpuinfo /proc/meminfo
    /dev/urandom /dev/zero
"""


def available() -> bool:
    try:
        # The library reads errno even after a call that succeeds.
        ctypes.set_errno(0)
        return bool(landlock_abi_version())
    except (OSError, ValueError):  # ValueError: it could not parse the kernel's version
        return False


def readable(protected: list[str]) -> list[tuple[str, FSAccess]]:
    """The read rules. They leave out `protected`, and any other installed copy of pacgrade."""
    libraries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    named = [*sys.path, os.path.join(sys.base_prefix, "lib"), *libraries, *_SYSTEM.split()]
    roots = {os.path.realpath(path) for path in named if os.path.isabs(path)}
    copies = (each for root in roots for each in glob(f"{escape(root)}/python*/*-packages/grader"))
    hidden = {*protected, *copies}
    return [
        rule for root in roots - hidden if os.path.exists(root) for rule in _around(root, hidden)
    ]


def _around(path: str, hidden: set[str]) -> Iterator[tuple[str, FSAccess]]:
    if not any(each.startswith(path + os.sep) for each in hidden):
        yield path, FSAccess.READ_FILE | FSAccess.READ_DIR * os.path.isdir(path)
        return
    # Imports must list this folder, and the right to list is inherited: names show, contents don't.
    yield path, FSAccess.READ_DIR
    for entry in os.scandir(path):
        if entry.path not in hidden and not entry.is_symlink():
            yield from _around(entry.path, hidden)


def ruleset(reads: list[tuple[str, FSAccess]], scratch: str) -> Ruleset:
    ctypes.set_errno(0)
    rules = Ruleset()
    for path, access in reads:
        rules.allow(path, rules=access)
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(scratch, rules=FSAccess.all() & ~FSAccess.EXECUTE)
    return rules
