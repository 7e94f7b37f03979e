"""The system calls that a student's process may make. Every other one fails with EPERM."""

import errno
import fcntl
import signal
import tempfile
import termios
from contextlib import suppress
from typing import Any

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NOTIFY, Arg

from .forking import CLONE_FLAGS, PR_SET_PDEATHSIG

# Absent on purpose: sockets, processes, signals to anyone, links, shared memory, and changes to
# a file's mode, owner or times, which Landlock does not cover.
_HARMLESS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 recvmsg
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir ftruncate flock
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall pause
    alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres
    gettimeofday time times poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrusage getrlimit
    uname sysinfo getrandom exit exit_group
"""
_CLONE_THREAD = 0x10000
_ACCESS_MODE_AND_TRUNCATE = 0o1003
# The others can aim a signal at another process or grow a pipe.
_FCNTL = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
)
_IOCTL = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.TCGETS)
_API_WITH_CONTINUE = 6
_CONTINUE = 1


class ForkGate:
    """Holds up each attempt to copy a loaded process, here and in every descendant.

    An attempt goes on only if the process has a permit, and uses it up. Any other waits for ever.
    Raises OSError where the kernel cannot do this (before Linux 5.7).
    """

    def __init__(self) -> None:
        if pyseccomp.get_api() < _API_WITH_CONTINUE:
            raise OSError("seccomp cannot notify")
        self.permits: set[int] = set()
        self._rules = pyseccomp.SyscallFilter(ALLOW)
        self._rules.add_rule(NOTIFY, "clone", Arg(0, EQ, CLONE_FLAGS))
        self._rules.load()
        # pyseccomp does not offer this call of libseccomp's.
        self._descriptor: int = pyseccomp._libseccomp.seccomp_notify_fd(self._rules._filter)
        if self._descriptor < 0:
            raise OSError("seccomp gave no listener")

    def fileno(self) -> int:
        return self._descriptor

    def answer(self) -> None:
        with suppress(OSError):  # The process has ended meanwhile.
            attempt = self._rules.receive_notify()
            if attempt.pid in self.permits:
                self.permits.remove(attempt.pid)
                go_on = pyseccomp.NotificationResponse(0, _CONTINUE, attempt.id, 0)
                self._rules.respond_notify(go_on)


def compiled_filter(gated: bool) -> bytes:
    """As BPF, since libseccomp would otherwise compile it again in every process."""
    with tempfile.TemporaryFile() as file:
        _rules(gated).export_bpf(file)
        file.seek(0)
        return file.read()


def _rules(gated: bool) -> Any:
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    for name in _HARMLESS.split():
        rules.add_rule(ALLOW, name)
    # Every open but a read-only one that truncates, which Landlock misses before Linux 6.2.
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (0o0, 0o1, 0o2, 0o1001, 0o1002):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, _ACCESS_MODE_AND_TRUNCATE, mode))
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    if gated:
        rules.add_rule(ALLOW, "clone", Arg(0, EQ, CLONE_FLAGS))
        rules.add_rule(ALLOW, "prctl", Arg(0, EQ, PR_SET_PDEATHSIG), Arg(1, EQ, signal.SIGKILL))
    # Scratch files need not outlast a power cut, and waiting for the disk holds up everyone.
    for name in ("fsync", "fdatasync"):
        rules.add_rule(ERRNO(0), name)
    # clone3 keeps its flags where seccomp cannot look; ENOSYS makes libc fall back to clone.
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    for name, commands in (("fcntl", _FCNTL), ("ioctl", _IOCTL)):
        for command in commands:
            rules.add_rule(ALLOW, name, Arg(1, EQ, command))
    return rules
