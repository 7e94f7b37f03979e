"""Values from Gradescope's files, whose shape may change without notice. Standard library only."""

import re
from datetime import datetime
from typing import Any

_TIME = re.compile(
    r"([12]\d{3}-\d\d-\d\d)[T ](\d\d?:\d\d)(:\d\d)?(?:\.(\d{1,6})\d*)? ?(Z|[+-]\d\d:?\d\d)"
)


def mapping(value: Any, *path: str) -> dict[str, Any]:
    """The mapping at `path` under `value`, or an empty one."""
    if not isinstance(value, dict):
        return {}
    return mapping(value.get(path[0]), *path[1:]) if path else value


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int) else ""


def number(value: Any) -> float | None:
    """Scores arrive as strings as well as numbers."""
    try:
        return float(value) if abs(float(value)) < 1e12 else None
    except (TypeError, ValueError, OverflowError):
        return None


def flag(value: Any) -> bool:
    return value in (True, "true")


def moment(value: Any) -> datetime | None:
    """A time with its offset. Before Python 3.11, `fromisoformat` reads too few spellings."""
    if not (found := _TIME.fullmatch(text(value))):
        return None
    day, clock, seconds, fraction, offset = found.groups()
    spelt = f"{day} {clock}{seconds or ':00'}.{fraction or 0}{offset}"
    try:
        return datetime.strptime(spelt, "%Y-%m-%d %H:%M:%S.%f%z")
    except ValueError:
        return None
