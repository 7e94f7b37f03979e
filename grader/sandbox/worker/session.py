"""One student process from start to end: load the submission, then answer calls."""

import os
import signal
import site
import socket
import sys
from typing import IO, Any, NoReturn

from msgspec import msgpack

from . import crashes, seeding
from .loader import Loader
from .responder import Responder
from .streams import Prints
from .wire import (
    Batch,
    Call,
    Forked,
    Load,
    Loaded,
    Message,
    Proceed,
    Raise,
    Ready,
    Return,
    Running,
    StatementKind,
    read_frame,
    serialise,
    write_frame,
)

_decode = msgpack.Decoder(Load | Proceed | Batch | Call | Return | Raise).decode


class Session:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._prints = Prints()

    def send(self, message: Message) -> None:
        write_frame(self._replies, serialise(message))

    def serve(self, isolated: bool, channel: socket.socket | None = None) -> NoReturn:
        """Given the `channel` that the wire runs on, the loaded process can be forked."""
        self.send(Ready(isolated, forks=channel is not None))
        scratch = os.getcwd()
        site.setquit()
        seeding.install()
        sys.dont_write_bytecode = True
        try:
            loader = self._load(self._receive(), scratch)
            self._responder = Responder(loader.modules, self._ask, self._prints.take, scratch)
            notes = [
                (place, line, kind, crashes.scrub(detail, scratch), name)
                for place, line, kind, detail, name in loader.notes.listed()
            ]
            loaded = Loaded(loader.defined, notes, sorted(loader.imports)[:100], forkable=False)
            if channel:
                self._fork_on_request(channel, loaded)
            else:
                self.send(loaded)
            self._answer_calls()
        finally:
            os._exit(0)

    def _receive(self) -> Any:
        return _decode(read_frame(self._requests))

    def _load(self, request: Load, scratch: str) -> Loader:
        def may_run(key: str, kind: StatementKind) -> bool:
            if request.supervised:
                self.send(Running(key, kind))
            return not request.supervised or self._receive().run

        seeding.reseed(0)
        loader = Loader(request, self._prints, may_run)
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, loader.interrupt)
        try:
            loader.load()
        except BaseException as error:
            failure = crashes.describe(error, scratch)
            # The parser runs out of memory too, on code that is nested too deeply.
            failure.kind = "memory" if failure.kind == "memory" and loader.begun else "syntax"
            self.send(failure)
            raise
        return loader

    def _fork_on_request(self, channel: socket.socket, loaded: Loaded) -> None:
        """Returns in each copy, with its own wire; or here, if no copy is wanted."""
        from . import forking  # Linux only. The fork server has imported it already.

        positions = forking.file_positions(channel.fileno())
        loaded.forkable = positions is not None and not forking.has_threads()
        self.send(loaded)
        while (descriptor := forking.next_request(channel)) is not None:
            if pid := forking.fork_sibling():
                os.close(descriptor)
                self.send(Forked(pid))
                continue
            channel.close()
            forking.rewind(positions)
            self._requests, self._replies = forking.streams(descriptor)
            return

    def _answer_calls(self) -> Return | Raise:
        """Until a reply comes instead, which it does only while a callback is waiting."""
        while isinstance(message := self._receive(), (Call, Batch)):
            calls = map(_decode, message.calls) if isinstance(message, Batch) else [message]
            for call in calls:
                write_frame(self._replies, self._responder.answer(call))
        reply: Return | Raise = message
        return reply

    def _ask(self, body: bytes) -> Return | Raise:
        write_frame(self._replies, body)
        return self._answer_calls()


def main(settings: dict[str, Any]) -> NoReturn:
    """The portable way in: no fork, no signals, and the wire is the standard streams."""
    Session(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")).serve(isolated=False)
