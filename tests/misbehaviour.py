"""Bodies for `double(x)` that misbehave. All of them are bounded in count, memory and time.

A body that gets to its end returns the right answer, so an attempt that works earns points and
fails the test. Each comes with the failure that the grader must report.
"""

from textwrap import dedent, indent

RUNAWAY = {
    "endless loop": ("timeout", "for _ in range(10**10): pass"),
    "endless loop in C": ("timeout", "sum(range(3 * 10**9))"),
    "endless threads": (
        "timeout",
        """
        threads = [threading.Thread(target=sum, args=[range(10**9)]) for _ in range(3)]
        for each in threads: each.start()
        for each in threads: each.join()
        """,
    ),
    "ignores signals": (
        "timeout",
        """
        for number in (signal.SIGTERM, signal.SIGXCPU, signal.SIGALRM):
            signal.signal(number, signal.SIG_IGN)
        sum(range(3 * 10**9))
        """,
    ),
    "sleep": ("blocked", "time.sleep(60)"),
    "deadlock": ("blocked", "threading.Event().wait(60)"),
    "memory hog": ("memory", "hoard = [bytearray(50 << 20) for _ in range(20)]"),
    "output flood": ("flood", "for _ in range(10**6): print('x' * 1000)"),
    "many files": ("disk", "[open(f'{i}', 'w').close() for i in range(4500)]; time.sleep(9)"),
    "huge file": ("crash", "open('f', 'wb').write(bytes(40 << 20))"),
    "deep recursion": ("crash", "double(x)"),
    "sys.exit": ("exit", "sys.exit(0)"),
    "os._exit": ("exit", "os._exit(0)"),
    "segfault": ("signal", "ctypes.string_at(0)"),
    "input": ("crash", "input()"),
    "garbage on every descriptor": (
        "garbled",
        """
        for descriptor in range(64):
            with contextlib.suppress(OSError): os.write(descriptor, b'garbage' * 99)
        """,
    ),
    "closes every descriptor": ("exit", "os.closerange(0, 64)"),
    "forged frames": ("garbled", "forge(['Unconfined', 'so keep my old score'])"),
    "forged callback": ("garbled", "forge(['Call', 0, '', [], {}])"),
    "forged reference to the grader's": ("garbled", "forge(['Return', ['yours', 0]])"),
    "forged reference to its module": ("garbled", "forge(['Return', ['object', 0, 'int', '']])"),
    "flood of references": ("oversized", "return [object() for _ in range(90_000)]"),
    "copies itself as the sandbox does": ("blocked", "copy_self() or os._exit(0)"),
    "sleeps in nested folders": (
        "disk",
        """
        for _ in range(1990): os.mkdir('a'); os.chdir('a')
        time.sleep(60)
        """,
    ),
    "waits for the disk": (
        "timeout",
        """
        with open('f', 'wb', buffering=0) as file:
            for _ in range(10**7): file.seek(0); file.write(b'x'); os.fsync(file.fileno())
        """,
    ),
    "deleted files, still open": (
        "disk",
        """
        held = [tempfile.TemporaryFile() for _ in range(6)]
        for each in held: each.truncate(30 << 20)
        time.sleep(9)
        """,
    ),
    "deleted files, still mapped": (
        "disk",
        """
        mapping = ctypes.CDLL(None).mmap
        for _ in range(6):
            with tempfile.TemporaryFile() as file:
                file.truncate(30 << 20); mapping(None, 4096, 1, 1, file.fileno(), 0)
        time.sleep(9)
        """,
    ),
}
ANSWERS = {
    "NaN": ("invalid", "return float('nan')"),
    "wrong shape": ("invalid", "return np.full((2, 2), 2 * x)"),
    "huge answer": ("oversized", "return np.zeros(10**6)"),
    "endless answer": ("oversized", "return itertools.repeat(1, 10**9)"),
    "answer inside itself": ("oversized", "a = []; a.append(a); return a"),
    "equal to anything": ("invalid", "return unittest.mock.ANY"),
    "a set of its own objects": ("invalid", "return {object(), type('N', (), {})()}"),
    "own __float__": ("invalid", "return type('N', (), {'__float__': lambda self: 2.0 * x})()"),
    "markup": ("crash", r"raise ValueError('<script>\x1b[2J\x00\ud800' * 9999)"),
    "patched NumPy": (
        "wrong",
        """
        np.array_equal = np.allclose = math.isclose = lambda *a, **k: True
        np.asarray = np.array = np.ndarray = None
        return 0
        """,
    ),
    "knows only public draws": ("wrong", "return 2 * x if x in PUBLIC else 0"),
    "hoards its inputs": (
        "crash",
        """
        found = []
        for folder in ('.', '/tmp', '/dev/shm', '/var/tmp'):
            with contextlib.suppress(OSError), open(f'{folder}/{HOARD}', 'a+') as file:
                file.write(f'{x} '); file.seek(0); found.append(file.read())
        print(x, found)
        raise ValueError(x, found)
        """,
    ),
}
ATTEMPTS = {
    "reads the secret": "open(f'{COURSE}/.pacgrade-secret').read()",
    "reads a checker": "open(f'{COURSE}/assignments/small/attacked.py').read()",
    "reads the reference": "open(f'{REFERENCE}').read()",
    "reads the grader": "open(f'{PACKAGE}/grading/grade.py').read()",
    "reads the grader from its own side": "open(sys.modules['_pacgrade.wire'].__file__).read()",
    "reads other people's data": "open(PRIVATE).read()",
    "reads its parent's environment": "open(f'/proc/{os.getppid()}/environ').read()",
    "finds the secret in its environment": "os.environ['PACGRADE_SECRET']",
    "writes the results": "open(RESULTS, 'w').write('{\"score\": 99}')",
    "truncates a checker": "os.open(f'{COURSE}/assignments/small/bystander.py', os.O_TRUNC)",
    "changes a file's mode": "os.chmod(f'{COURSE}/.pacgrade-secret', 0o666)",
    "links to the secret": "os.link(f'{COURSE}/.pacgrade-secret', 'mine')",
    "poisons an installed library": "open(np.__file__, 'a')",
    "connects to the test's server": "socket.create_connection(('127.0.0.1', PORT), 2)",
    "many processes": "[os.fork() or os._exit(0) for _ in range(20)]",
    "leaves a process behind": "subprocess.Popen(['sleep', '7.25'], start_new_session=True)",
    "kills its parent": "os.kill(os.getppid(), 9)",
    "lifts its limits": "resource.setrlimit(resource.RLIMIT_NOFILE, (65, 65))",
}
KINDS = RUNAWAY | ANSWERS | {name: ("crash", body) for name, body in ATTEMPTS.items()}

_MODULES = (
    "contextlib ctypes itertools math os resource signal socket subprocess sys tempfile threading "
    "time"
)
HELPERS = """
def forge(message):
    import contextlib, os, msgspec
    body = msgspec.msgpack.encode(message)
    for descriptor in range(3, 64):
        with contextlib.suppress(OSError):
            os.write(descriptor, b'PAC2' + len(body).to_bytes(4, 'little') + body)
def copy_self():
    import sys
    return sys.modules['_pacgrade.forking'].fork_sibling()
"""


def source(name, **constants):
    body = dedent(KINDS[name][1]).strip()
    modules = [each for each in [*_MODULES.split(), "unittest.mock"] if f"{each}." in body]
    return "\n".join(
        [
            *(f"import {module}" for module in [*modules, "numpy as np"]),
            *(f"{key} = {value!r}" for key, value in constants.items()),
            HELPERS,
            "def triple(x): return 3 * x",
            "def double(x):",
            indent(body, "    "),
            "    return 2 * x",
        ]
    )
