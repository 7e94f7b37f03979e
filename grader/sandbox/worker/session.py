"""One student process from start to end: load the submission, then answer calls."""

import os
import site
import sys
from json import JSONEncoder
from pickle import loads
from typing import IO, Any, NoReturn

from . import crashes, libraries, seeding
from .calls import Caller
from .loader import Loader
from .plain import TooLarge
from .streams import Prints
from .wire import MAX_REPLY, read_frame, unpack, write_frame

_encode = JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Session:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._prints = Prints()
        self._scratch = ""
        self._caller = Caller(self._fetch)

    def send(self, tag: str, **fields: Any) -> None:
        body = _encode({"type": tag, **fields}).encode()
        if len(body) > MAX_REPLY:
            raise TooLarge
        write_frame(self._replies, body)

    def serve(self, isolated: bool) -> NoReturn:
        self.send("Ready", isolated=isolated)
        self._scratch = os.getcwd()
        site.setquit()
        seeding.install()
        sys.dont_write_bytecode = True
        try:
            functions = self._load(self._receive())
            while True:
                for call in self._receive():
                    self._answer(functions, *loads(call))
        finally:
            os._exit(0)

    def _receive(self) -> Any:
        return loads(read_frame(self._requests))

    def _load(self, start: dict[str, Any]) -> dict[str, Any]:
        def announce(key: str, place: str, line: str, role: str) -> None:
            if start["survey"]:
                self.send("Running", key=key, place=place, line=line, role=role)

        seeding.reseed(start["seed"])
        loader = Loader(start, self._prints, announce)
        try:
            loader.load()
        except BaseException as error:
            detail = crashes.describe(error, self._scratch)["detail"]
            self.send("Failed", kind="syntax", detail=detail)
            raise
        for note in loader.notes:
            note["detail"] = crashes.scrub(note["detail"], self._scratch)
        self.send(
            "Loaded",
            defined=sorted(name for name, function in loader.functions.items() if function),
            slow=sorted(loader.slow),
            notes=loader.notes[:100],
            imports=sorted(loader.imports),
            libraries=libraries.loaded(),
        )
        return loader.functions

    def _answer(
        self, functions: dict[str, Any], name: str, packed: list[Any], seed: int, queries: Any
    ) -> None:
        if functions[name] is None:
            return self.send("Failed", kind="missing", detail=name)
        seeding.reseed(seed)
        try:
            value = self._caller.answer(functions[name], packed, queries)
            self.send("Answer", value=value, printed=self._printed())
        except BaseException as error:
            self.send("Failed", **crashes.describe(error, self._scratch), printed=self._printed())

    def _printed(self) -> str:
        text = self._prints.take()
        return text and crashes.scrub(text, self._scratch)

    def _fetch(self, count: int) -> list[Any]:
        self.send("Draw", count=count)
        return [unpack(each) for each in self._receive()]


def main(settings: dict[str, Any]) -> NoReturn:
    """The portable way in: no fork, no signals, and the wire is the standard streams."""
    Session(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")).serve(isolated=False)
