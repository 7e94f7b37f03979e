"""`assignment.toml`: every setting, declared once with its type and default."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from grader.errors import AuthorError
from grader.grading.record import Kind, Visibility

Probability = Annotated[float, Meta(gt=0, lt=0.5)]
Points = Annotated[float, Meta(ge=0, le=10_000)]
Seconds = Annotated[float, Meta(gt=0, le=2400)]

DEFAULT_CPU_SECONDS: dict[Kind, float] = {"exact": 8, "pac": 16, "efficiency": 6}


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class ProblemSettings(Section, frozen=True, kw_only=True):
    """A check is run if `points` names it. `source` borrows "assignment/problem" from elsewhere."""

    points: Annotated[dict[Kind, Points], Meta(min_length=1)]
    cpu_seconds: dict[Kind, Seconds] = {}
    sizes: dict[str, int | float] = {}
    eps: Probability | None = None
    delta: Probability | None = None
    visibility: Visibility | None = None
    source: str | None = None


class Settings(Section, frozen=True, kw_only=True):
    title: str
    problems: Annotated[dict[str, ProblemSettings], Meta(min_length=1)]
    eps: Probability = 0.1
    delta: Probability = 0.1
    factor: Annotated[float, Meta(ge=1.1, le=2)] = 1.5
    visibility: Visibility = "visible"
    memory_mb: Annotated[int, Meta(ge=64, le=5000)] = 480
    packages: list[str] = []


def read_settings(path: Path) -> Settings:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise AuthorError(f"{path}: {error}") from error
