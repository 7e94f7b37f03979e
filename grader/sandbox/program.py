"""A submission, and the first look that finds out how to load it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.sandbox.launcher import Sandbox
from grader.sandbox.messages import Failed, Failure, Loaded, Note, Running, printable
from grader.sandbox.process import Ended, Process

SURVEY_SECONDS = 14.0
"""All attempts together. The last few seconds run only what the functions need."""
_RESERVE_SECONDS = 5.0
_STATEMENT_SECONDS = {"spare": 0.5, "needed": 2.0, "import": 6.0}
_SPARE_SECONDS = 2.0
_MAX_ATTEMPTS = 20


@dataclass(frozen=True)
class Submission:
    """File contents by relative POSIX path. `main` is the file that defines the functions."""

    files: Mapping[str, bytes]
    main: str


@dataclass
class Program:
    """A submission with what the survey learnt. No draw has touched it, so all of it is public."""

    submission: Submission
    memory_mb: int
    isolated: bool = False
    failure: Failure | None = None
    defined: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    cut: list[str] = field(default_factory=list)
    slow: list[str] = field(default_factory=list)

    def start_message(
        self, functions: Collection[str], seed: int, spare_seconds: float | None = None
    ) -> dict[str, Any]:
        """Giving `spare_seconds` makes it a survey."""
        surveying = spare_seconds is not None
        return {
            "files": dict(self.submission.files),
            "main": self.submission.main,
            "functions": list(functions),
            "seed": seed,
            "cut": self.cut,
            "slow": self.slow,
            "survey": surveying,
            "tidy": not (surveying or self.cut or self.slow or set(self.imports) - {"numpy"}),
            "spare_seconds": _SPARE_SECONDS if spare_seconds is None else spare_seconds,
        }


def survey(
    sandbox: Sandbox, submission: Submission, functions: Collection[str], memory_mb: int
) -> Program:
    """Loads the submission, again and again without any statement that hangs or kills it."""
    program = Program(submission, memory_mb)
    seconds, last_attempt = SURVEY_SECONDS, 0.0
    for attempt in range(_MAX_ATTEMPTS):
        process = Process(sandbox, seconds, memory_mb)
        program.isolated = process.isolated
        running = None
        try:
            patient = attempt < 3 and seconds - last_attempt > _RESERVE_SECONDS
            process.send(program.start_message(functions, 0, _SPARE_SECONDS * patient))
            while isinstance(message := process.receive(), Running):
                running = message
                process.watchdog.begin_step(_STATEMENT_SECONDS[running.role])
            if isinstance(message, Failed):
                program.failure = Failure("syntax", message.detail)
            elif isinstance(message, Loaded):
                program.failure = None
                program.defined, program.slow = message.defined, message.slow
                program.imports = [printable(name) for name in message.imports[:100]]
                program.libraries = message.libraries
                program.notes += message.notes
            else:
                raise process.end(Failure("garbled"))
            break
        except Ended as ended:
            program.failure = ended.failure
        finally:
            process.close()
        last_attempt = process.seconds_used
        seconds -= last_attempt
        if running is None or seconds <= 0:
            break
        program.cut.append(running.key)
        program.notes.append(Note(running.place, running.line, "stopped", program.failure.kind))
    return program
