"""Calls a trusted function in this process, as the sandbox would call a student's."""

import pickle
import random
import traceback
from collections.abc import Callable, Generator, Iterable
from typing import Any

import numpy as np

from grader.sandbox.messages import Failure
from grader.sandbox.student import Call, Reply
from grader.sandbox.worker import seeding
from grader.sandbox.worker.calls import Caller
from grader.sandbox.worker.wire import pack, unpack


class LocalStudent:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._caller = Caller(self._fetch)
        self._drawn = 0

    def map(self, calls: Iterable[Call]) -> Generator[Reply, None, None]:
        python_state, numpy_state = random.getstate(), np.random.get_state()
        try:
            yield from map(self._reply, calls)
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)

    def _reply(self, call: Call) -> Reply:
        _, packed, seed, queries = pickle.loads(call.payload)
        self._oracle, self._drawn = call.oracle, 0
        seeding.reseed(seed)
        try:
            return Reply(self._caller.answer(self._function, packed, queries), drawn=self._drawn)
        except Exception:
            return Reply(failure=Failure("crash", traceback.format_exc(limit=-3)))

    def _fetch(self, count: int) -> list[Any]:
        assert self._oracle
        start, self._drawn = self._drawn, self._drawn + count
        if self._drawn > self._oracle.cap:
            raise RuntimeError(f"the oracle gives at most {self._oracle.cap:,} examples")
        return [unpack(pack(each)) for each in self._oracle.examples(start, self._drawn)]
