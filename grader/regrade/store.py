"""The SQLite file in a regrade's folder. Each write is a transaction, and one process holds it."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from msgspec import MsgspecError, Struct, json, msgpack

from grader.errors import GraderError, InputError
from grader.grading.record import Result
from grader.policy.adjustments import Adjustment
from grader.regrade.records import Handin, Run

STORE_FILE = "results.sqlite"
FORMAT = 1

_SCHEMA = f"""
BEGIN;
-- A Result with one check, by a digest of all that decides it. MessagePack keeps infinities.
CREATE TABLE outcomes (key TEXT PRIMARY KEY, result BLOB NOT NULL);
-- The graded files and the assignment's, for appeals. The secret is never stored.
CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
-- `decisions` is how many had been made when the run's grades were last written.
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, decisions INTEGER NOT NULL, run TEXT NOT NULL
);
-- The audit trail. Nothing is ever changed or deleted here.
CREATE TABLE decisions (number INTEGER PRIMARY KEY, decision TEXT NOT NULL);
CREATE TABLE listings (stamp TEXT PRIMARY KEY, handins TEXT NOT NULL);
CREATE TABLE pages (name TEXT PRIMARY KEY, digest TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_WAIT_SECONDS = 2


class Decision(Struct, frozen=True):
    """One line of the audit trail."""

    adjustment: Adjustment
    student: str
    reason: str
    by: str
    time: str


class Saved(NamedTuple):
    number: int
    time: str
    decisions: int
    run: Run


def now() -> str:
    return datetime.now(timezone.utc).isoformat(" ", "seconds")


class Store:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._sql = connection
        self.folder = folder

    def outcome(self, key: str) -> Result | None:
        row = self._sql.execute("SELECT result FROM outcomes WHERE key = ?", (key,)).fetchone()
        return msgpack.decode(row[0], type=Result) if row else None

    def add_outcomes(self, results: Mapping[str, Result]) -> None:
        rows = [(key, msgpack.encode(result)) for key, result in results.items()]
        with self._sql:
            self._sql.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", rows)

    def file(self, digest: str) -> bytes:
        query = "SELECT content FROM files WHERE digest = ?"
        return bytes(self._sql.execute(query, (digest,)).fetchone()[0])

    def add_file(self, digest: str, content: bytes) -> None:
        with self._sql:
            self._sql.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (digest, content))

    def run(self, number: int | None = None) -> Saved | None:
        """The latest, by default."""
        query = "SELECT * FROM runs WHERE number = coalesce(?, (SELECT max(number) FROM runs))"
        row = self._sql.execute(query, (number,)).fetchone()
        return Saved(row[0], row[1], row[2], json.decode(row[3], type=Run)) if row else None

    def latest(self) -> Saved:
        if saved := self.run():
            return saved
        raise InputError(f"No regrade has finished in {self.folder}. Run `pacgrade regrade`.")

    def add_run(self, run: Run) -> None:
        values = now(), json.encode(run).decode()
        with self._sql:
            self._sql.execute(
                "INSERT INTO runs VALUES (NULL, ?, (SELECT count(*) FROM decisions), ?)", values
            )

    def decisions(self) -> list[Decision]:
        rows = self._sql.execute("SELECT decision FROM decisions ORDER BY number")
        return [json.decode(text, type=Decision) for (text,) in rows]

    def add_decisions(self, decisions: Iterable[Decision], *, to_latest_run: bool = True) -> None:
        rows = [(json.encode(decision).decode(),) for decision in decisions]
        self._sql.execute("PRAGMA synchronous = FULL")  # These cannot be worked out again.
        with self._sql:
            self._sql.executemany("INSERT INTO decisions VALUES (NULL, ?)", rows)
            if to_latest_run:
                self._sql.execute(
                    "UPDATE runs SET decisions = (SELECT count(*) FROM decisions) "
                    "WHERE number = (SELECT max(number) FROM runs)"
                )
        self._sql.execute("PRAGMA synchronous = NORMAL")

    def listing(self, stamp: str, parse: Callable[[], list[Handin]]) -> list[Handin]:
        """Parsing a large export's metadata takes longer than all else in an unchanged run."""
        row = self._sql.execute("SELECT handins FROM listings WHERE stamp = ?", (stamp,)).fetchone()
        if row:
            return json.decode(row[0], type=list[Handin])
        handins = parse()
        with self._sql:
            self._sql.execute("DELETE FROM listings")
            text = json.encode(handins).decode()
            self._sql.execute("INSERT INTO listings VALUES (?, ?)", (stamp, text))
        return handins

    def pages(self) -> dict[str, str]:
        return dict(self._sql.execute("SELECT name, digest FROM pages"))

    def set_pages(self, digests: Mapping[str, str]) -> None:
        with self._sql:
            self._sql.execute("DELETE FROM pages")
            self._sql.executemany("INSERT INTO pages VALUES (?, ?)", digests.items())


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    path = folder / STORE_FILE
    if create:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif not path.is_file():
        raise InputError(f"{folder} is not the --out folder of a regrade: it has no {STORE_FILE}.")
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as connection:
            _prepare(connection, path)
            yield Store(connection, folder)
    except sqlite3.OperationalError as error:
        if "locked" in str(error):
            raise InputError(f"Another pacgrade is using {folder}. Wait for it to end.") from error
        raise GraderError(
            f"Cannot write to {path}: {error}. If the disk is full, make room and run the same "
            "command again: it goes on from where it stopped."
        ) from error
    except (sqlite3.DatabaseError, MsgspecError) as error:
        raise InputError(
            f"{path} is damaged ({error}). Use a new --out folder; audit.csv lists the overrides."
        ) from error


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    # The lock is taken at once and held until the process ends, however it ends.
    connection.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT;")
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    empty = not connection.execute("SELECT 1 FROM sqlite_master").fetchone()
    if found != FORMAT and not empty:
        raise InputError(
            f"{path} has format {found}, and this pacgrade reads format {FORMAT}. "
            "Use the pacgrade that wrote it, or a new --out folder."
        )
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    if empty:
        connection.executescript(_SCHEMA)
