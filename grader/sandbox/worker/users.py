"""An unprivileged user for student code, when the grader is root."""

import os
import pwd
import stat
import sys
from pathlib import Path

_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def leftovers(uid: int) -> list[str]:
    """What `uid` owns in the folders that everyone may write to."""
    found = []
    for folder in filter(os.path.isdir, _SHARED_FOLDERS):
        for entry in os.scandir(folder):
            try:
                if entry.stat(follow_symlinks=False).st_uid == uid:
                    found.append(entry.path)
            except FileNotFoundError:
                continue
    return found


def spare_uid(must_own_nothing: bool) -> int:
    """A user id with no account. It follows the process id, so concurrent jobs differ."""
    uid = 20_000 + os.getpid() % 40_000
    while True:
        try:
            pwd.getpwuid(uid)
        except KeyError:
            if not (must_own_nothing and leftovers(uid)):
                return uid
        uid += 1


def keep_imports_reachable() -> None:
    """Reroutes imports around any parent folder, such as /root, that other users cannot enter.

    A path through /proc/self/fd starts at the open folder, so nothing above it is checked.
    """
    detours: dict[str, str] = {}

    def rerouted(path: str) -> str:
        closed = [each for each in Path(path).parents if not each.stat().st_mode & stat.S_IXOTH]
        if not closed:
            return path
        # The highest open folder, since compiled modules find their libraries by "../..".
        rest = Path(path).relative_to(closed[0])
        top = str(closed[0] / rest.parts[0])
        if top not in detours:
            detours[top] = f"/proc/self/fd/{os.open(top, os.O_PATH)}"
        return os.path.join(detours[top], *rest.parts[1:])

    sys.path[:] = [rerouted(os.path.realpath(path)) for path in sys.path if os.path.exists(path)]
    for name, module in list(sys.modules.items()):
        if isinstance(getattr(module, "__path__", None), list) and name != __package__:
            module.__path__ = [rerouted(os.path.realpath(path)) for path in module.__path__]


def become(uid: int) -> None:
    os.setgroups([])
    os.setresgid(uid, uid, uid)
    os.setresuid(uid, uid, uid)


def reachable(path: str) -> bool:
    """Whether this process can get at `path`, by its own name or back up from a detour."""
    routes = [path]
    for entry in sys.path:
        if entry.startswith("/proc/self/fd/"):
            routes.append(os.path.join(entry, os.path.relpath(path, os.path.realpath(entry))))
    return any(os.access(each, os.X_OK if os.path.isdir(each) else os.R_OK) for each in routes)
