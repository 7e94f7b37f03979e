"""Takes away a forked process's rights before it runs any of the student's code."""

import ctypes
import os
import resource
import signal
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from . import files, forking, users

if TYPE_CHECKING:
    from .syscalls import ForkGate

MAX_FILE_BYTES = 32 << 20
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 4, 22, 38
_SECCOMP_MODE_FILTER = 2
_libc_prctl = ctypes.CDLL(None, use_errno=True).prctl
_libc_prctl.argtypes = [ctypes.c_int] + [ctypes.c_ulong] * 4


class _FilterProgram(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p))


class Unavailable(Exception):
    """This machine cannot keep student code in."""


class Confinement:
    """Prepared once in the fork server and applied in each child.

    `mode` is "required", "preferred" (only where Landlock makes it painless) or "off".
    """

    def __init__(self, mode: str, protected: list[str]) -> None:
        self._protected = protected
        self._reads = None
        self._filter = b""
        self._refusal = ""
        self.uid: int | None = None
        self.gate: ForkGate | None = None
        landlock = mode != "off" and files.available()
        if not landlock and mode != "required":
            return
        if not landlock and os.geteuid() != 0:
            self._refusal = "the kernel offers no Landlock, and only root can switch users"
            return
        if landlock and (linked := _linked_library()):
            reason = f"{linked} is a link to a cache; reinstall the packages as copies"
            self._refusal = reason if mode == "required" else ""
            return
        try:
            from . import syscalls
        except (ImportError, OSError, RuntimeError):
            self._refusal = "libseccomp is not installed" if mode == "required" else ""
            return
        with suppress(OSError, NotImplementedError):
            self.gate = syscalls.ForkGate()
        self._filter = syscalls.compiled_filter(gated=self.gate is not None)
        if landlock:
            self._reads = files.readable(protected)
        if os.geteuid() == 0 and mode == "required":
            self.uid = users.spare_uid(must_own_nothing=not landlock)
            users.keep_imports_reachable()

    @property
    def isolated(self) -> bool:
        """Whether nothing that one process writes can be read by a later one."""
        return self._reads is not None

    @property
    def forks(self) -> bool:
        """Whether a loaded process can be copied, without being free to multiply."""
        return forking.SUPPORTED and (self.gate is not None or not self._filter)

    def apply(self, scratch: str, memory_mb: int) -> None:
        if self.gate:
            os.close(self.gate.fileno())
        if self._refusal:
            raise Unavailable(self._refusal)
        os.chdir(scratch)
        os.umask(0o077)
        os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
        _set_limits(memory_mb)
        rules = self._reads and files.ruleset(self._reads, scratch)
        if self.uid is not None:
            os.chown(scratch, self.uid, self.uid)
            users.become(self.uid)
            _prctl(_PR_SET_DUMPABLE, 1)  # So that the grader can see which files it has open.
            self._check_file_modes()
        # After the change of user, which clears it.
        _prctl(forking.PR_SET_PDEATHSIG, signal.SIGKILL)
        if rules:
            ctypes.set_errno(0)
            rules.apply()
            os.close(rules._fd)  # The library leaves it open.
        if self._filter:
            program = _FilterProgram(len(self._filter) // 8, self._filter)
            _prctl(_PR_SET_NO_NEW_PRIVS, 1)
            _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))

    def _check_file_modes(self) -> None:
        import numpy

        if not os.access(numpy.__file__, os.R_OK):
            folder = os.path.dirname(os.path.dirname(os.path.realpath(numpy.__file__)))
            raise Unavailable(f"other users cannot read {folder} (chmod -R o+rX would let them)")
        if not self.isolated and (exposed := list(filter(users.reachable, self._protected))):
            raise Unavailable(
                f"the kernel offers no Landlock, and every user can read {', '.join(exposed)} "
                "(chmod o-rwx would stop that)"
            )


def _prctl(option: int, first: int, second: int = 0) -> None:
    if _libc_prctl(option, first, second, 0, 0):
        raise OSError(ctypes.get_errno(), f"the kernel refused prctl {option}")


def _linked_library() -> str | None:
    """A sign that installed files lie outside the folders that Landlock would open."""
    numpy = find_spec("numpy")
    origin = numpy.origin if numpy else None
    linked = origin and os.path.islink(origin) and not os.path.realpath(origin).startswith("/nix/")
    return origin if linked else None


def _set_limits(memory_mb: int) -> None:
    """Time is left to the watchdog: on a busy machine the kernel's CPU limit can strike early."""
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    with open("/proc/self/statm") as sizes:
        mapped = int(sizes.read().split()[0]) * resource.getpagesize()
    for limit, value in (
        (resource.RLIMIT_AS, mapped + (memory_mb << 20)),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, forking.MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(limit)[1]
        allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(limit, (allowed, allowed))
