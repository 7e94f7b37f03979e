"""The process that has loaded a submission is the student's, and is trusted with nothing."""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from misbehaviour import HELPERS
from support import SECRET, submission

from grader import Callback
from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.errors import AuthorError, GraderError
from grader.feedback import terminal
from grader.grading.draws import Draws
from grader.grading.grade import grade
from grader.sandbox import usage
from grader.sandbox.launcher import Sandbox
from grader.sandbox.lending import Lender
from grader.sandbox.program import Needs, Program
from grader.sandbox.student import Play, Student
from grader.sandbox.worker.wire import SOLUTION

SMALL = load_assignment(Course(Path(__file__).with_name("course")), "small")
HONEST = "def double(x): return 2 * x\ndef triple(x): return 3 * x\n"
FORKING = "import os, sys, time\nforking = sys.modules['_pacgrade.forking']\n"


@pytest.fixture
def own_sandbox():
    """With a function that lists the student processes in it."""
    with Sandbox("required") as running:
        yield running, psutil.Process(running._server.pid).children


def graded(sandbox, source, **options):
    return grade(SMALL, submission(source), sandbox, Draws("small", SECRET), **options)


def call(*arguments):
    return Lender().request(SOLUTION, "f", arguments, {}, "data", 0)


def replies(sandbox, source, scripts, seconds=2):
    with (
        Program(sandbox, submission(source), Needs(["f"])) as program,
        Student(program, hidden=True, seconds=seconds, call_seconds=seconds) as student,
    ):
        return list(student.map(scripts))


def test_a_submission_is_loaded_once_and_each_check_gets_a_fresh_copy(sandbox):
    source = """
        import os
        LOADER, calls, text = os.getpid(), [], open(__file__)
        def f():
            calls.append(os.path.exists('left.txt'))
            open('left.txt', 'w').close()
            return LOADER, os.getpid(), calls, text.read(7)
    """
    seen = []
    with Program(sandbox, submission(source), Needs(["f"])) as program:
        for hidden in (True, True, False):
            with Student(program, hidden=hidden, seconds=2, call_seconds=2) as student:
                seen.append(student.run(call()).value)
    loaders, copies, calls, texts = zip(*seen, strict=True)
    assert loaders[0] == loaders[1] != loaders[2]
    assert len({*copies, *loaders}) == 5
    assert (calls, texts) == (([False],) * 3, ("\nimport",) * 3)


@pytest.mark.parametrize(
    "source",
    [
        pytest.param("for _ in range(5): copy_self() or time.sleep(9)", id="while-loading"),
        pytest.param(
            "once = forking.fork_sibling\n"
            "forking.fork_sibling = lambda: [once() or time.sleep(9) for _ in range(5)][0]",
            id="when-asked-for-one",
        ),
        pytest.param("forking.fork_sibling = os.getppid", id="names-the-server"),
        pytest.param("forking.fork_sibling = os.getpid", id="names-itself"),
        pytest.param(
            f"once = forking.fork_sibling\nforking.fork_sibling = lambda: once() and {os.getpid()}",
            id="names-the-grader",
        ),
    ],
)
def test_it_cannot_multiply_or_aim_the_grader_at_another_process(own_sandbox, source):
    sandbox, children = own_sandbox
    counts, done = [], threading.Event()

    def count():
        while not done.wait(0.005):
            with suppress(psutil.NoSuchProcess):
                states = [each.status() for each in children(recursive=True)]
                counts.append(len(states) - states.count(psutil.STATUS_ZOMBIE))

    (counting := threading.Thread(target=count)).start()
    try:
        result = graded(sandbox, f"{FORKING}{HELPERS}{HONEST}{source}")
    finally:
        done.set()
        counting.join()
    assert (result.score, result.faults) == (7, [])
    assert 1 <= max(counts) <= 3  # Itself, a copy, and the last copy on its way out.
    assert children(recursive=True) == []


def test_its_threads_do_not_run_while_nothing_watches_it(own_sandbox):
    sandbox, children = own_sandbox
    source = f"{FORKING}import threading\nforking.has_threads = lambda: False\n"
    source += "threading.Thread(target=lambda: [time.sleep(0.01) for _ in range(900)]).start()"
    with Program(sandbox, submission(source), Needs()):
        time.sleep(0.2)
        assert [each.status() for each in children()] == [psutil.STATUS_STOPPED]


@pytest.mark.parametrize("public_first", [False, True])
@pytest.mark.parametrize("admitted", [True, False])
def test_memory_that_copies_share_carries_no_hidden_draw_into_feedback(
    sandbox, monkeypatch, public_first, admitted
):
    if not admitted:  # As if it had found a kind of sharing that the grader does not notice.
        monkeypatch.setattr(usage, "shares_memory", lambda child: False)
    source = """
        import mmap
        shared = mmap.mmap(-1, 1 << 16)
        def double(x):
            end = shared.find(bytes(1), 0)
            shared[end : end + 16] = b'%15d ' % x
            raise ValueError(shared[: end + 16].split()[:30])
        triple = double
    """
    text = terminal.render(graded(sandbox, source, public_first=public_first))
    check = SMALL.checks[0]
    drawn = {
        s: [c.arguments[0] for c in check.cases(*check.groups[0], Draws("small", s))]
        for s in (None, SECRET)
    }
    assert any(str(x) in text for x in drawn[None])
    assert not any(str(x) in text for x in drawn[SECRET])


def test_a_callback_that_was_kept_from_another_trial_is_dead(sandbox):
    source = "kept = []\ndef f(g):\n    kept.append(g)\n    return kept[0]()"
    first, second = replies(sandbox, source, [call(lambda: 1), call(lambda: 2)])
    assert first.value == 1
    assert "kept from an earlier trial" in second.failure.detail


def test_a_forged_reference_harms_only_its_sender(sandbox):
    source = """
        import sys
        responder = sys.modules['_pacgrade.responder'].Responder
        responder._reference = lambda *given: ['object', 77, 'Fake', 'go']
        def f(): return object()
    """
    (reply,) = replies(sandbox, source, [Play(lambda talk: talk.student.f().go(), 0, 0)])
    assert reply.failure.kind == "crash" and "KeyError: 77" in reply.failure.detail


def test_an_authors_stale_reference_is_the_authors_fault(sandbox):
    kept = []
    keeping = Play(lambda talk: kept.append(talk.student.f()) or kept[0](), 0, 0)
    with pytest.raises(AuthorError, match="after its trial"):
        replies(sandbox, "def f(): return lambda: 0", [keeping, keeping])


@pytest.mark.parametrize(
    ("body", "cap", "kind"),
    [
        ("for _ in range(10**6): g(0)", 50, "overcalled"),
        ("for _ in range(10**6): g(0)", 10**6, "timeout"),
        ("for _ in range(10**6): g(10**6)", 10**6, "timeout"),
        ("for _ in range(10**6): g([object() for _ in range(20_000)])", 10**6, "oversized"),
        ("g(lambda: f(g))", 10**6, "overcalled"),
    ],
    ids=["cap", "cheap-calls", "dear-calls", "references", "nesting"],
)
def test_a_flood_of_callbacks_is_ended_and_charged(sandbox, body, cap, kind):
    def work(given):
        return given() if callable(given) else sum(range(given)) if type(given) is int else 0

    seconds = 20 if kind == "oversized" else 0.5
    (reply,) = replies(sandbox, f"def f(g):\n    {body}", [call(Callback(work, cap))], seconds)
    assert reply.failure.kind == kind


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_process_that_is_killed_from_outside_is_the_graders_fault(sandbox, number):
    killing = call(lambda pid: os.kill(pid, number))
    with pytest.raises(GraderError, match="from outside"):
        replies(
            sandbox, "import os, time\ndef f(kill): kill(os.getpid()); time.sleep(9)", [killing]
        )


def test_a_loaded_process_that_is_killed_between_checks_is_replaced(own_sandbox):
    sandbox, children = own_sandbox
    result = graded(sandbox, HONEST, progress=lambda check: [each.kill() for each in children()])
    assert (result.score, result.faults) == (7, [])


def test_code_that_fills_the_memory_with_its_original_answers_for_being_killed(sandbox):
    source = """
        import os, time, numpy
        table = numpy.ones(50 << 20)
        def f(kill):
            table[:] = 2
            kill(os.getpid())
            time.sleep(9)
    """
    (reply,) = replies(sandbox, source, [call(lambda pid: os.kill(pid, 9))], 5)
    assert reply.failure.kind == "memory"


@pytest.mark.parametrize(
    ("body", "kind"), [("sum(range(10**10))", "timeout"), ("time.sleep(60)", "blocked")]
)
def test_where_states_are_unknown_waiting_for_a_core_is_not_sleep(
    own_sandbox, monkeypatch, body, kind
):
    """As on Windows. The process is held up four fifths of the time, as on a busy machine."""
    monkeypatch.setattr(usage, "STATES_ARE_KNOWN", False)
    sandbox, _ = own_sandbox
    done = threading.Event()

    def hold_up(pid):
        process = psutil.Process(pid)
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.03):
                process.suspend()
                time.sleep(0.12)
                process.resume()

    started = call(lambda pid: threading.Thread(target=hold_up, args=[pid]).start())
    try:
        (reply,) = replies(
            sandbox, f"import os, time\ndef f(go): go(os.getpid()); {body}", [started], 0.5
        )
    finally:
        done.set()
    assert reply.failure.kind == kind
