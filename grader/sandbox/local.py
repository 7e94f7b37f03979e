"""Runs trials on trusted code in this process, as the sandbox would run a student's."""

import random
from collections.abc import Callable, Generator, Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np

from grader.sandbox import messages
from grader.sandbox.lending import Request
from grader.sandbox.messages import Ended, Failure
from grader.sandbox.student import Answerer, Reply, Script
from grader.sandbox.worker.responder import Responder
from grader.sandbox.worker.wire import Call, Raise, Return


class LocalStudent(Answerer):
    """`functions` are the functions and classes, by the names that the problem gives them."""

    def __init__(self, **functions: Callable[..., Any]) -> None:
        self._responder = Responder({"solution": SimpleNamespace(**functions)}, self._ask)
        self._interruption: BaseException | None = None

    def map(self, scripts: Iterable[Script]) -> Generator[Reply, None, None]:
        python_state, numpy_state = random.getstate(), np.random.get_state()
        try:
            yield from (self._play(script)[0] for script in scripts)
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)

    def exchange(
        self, request: Request, serve: Callable[[Call, bytes], bytes], sent: bool
    ) -> tuple[Return | Raise, bytes]:
        self._serve = serve
        body = self._responder.answer(_decoded(request.body))
        # It has passed through the learner, which would otherwise get the blame.
        if interruption := self._interruption:
            self._interruption = None
            raise interruption
        reply = _decoded(body)
        if isinstance(reply, Raise) and reply.detail.endswith("\nKeyboardInterrupt"):
            raise KeyboardInterrupt
        return reply, body

    def _ask(self, body: bytes) -> Return | Raise:
        try:
            reply: Return | Raise = _decoded(self._serve(_decoded(body), body))
        except BaseException as error:
            self._interruption = error
            raise
        return reply

    def charge(self, seconds: float) -> None:
        """There is no budget here."""

    def end(self, failure: Failure) -> Ended:
        return Ended(failure)


def _decoded(body: bytes) -> Any:
    return messages.decode(body)
