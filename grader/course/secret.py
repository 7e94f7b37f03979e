"""The course secret, from which all hidden draws follow."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.course.locate import Course
from grader.errors import InputError

SECRET_FILE = ".pacgrade-secret"
VARIABLE = "PACGRADE_SECRET"


def secret_path(course: Course) -> Path:
    """An installed package may be read-only or replaced, so its secret is kept with the user."""
    if course.root.name == "shipped" and course.root.parent.name == "grader":
        import click

        return Path(click.get_app_dir("pacgrade")) / SECRET_FILE
    return course.root / SECRET_FILE


def course_secret(course: Course) -> str:
    """PACGRADE_SECRET if it is set, or else the course's own, which is made on first use."""
    if secret := os.environ.get(VARIABLE, "").strip():
        return secret
    path = secret_path(course)
    try:
        if not path.exists():
            _create(path)
        secret = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot use the secret in {path} ({error}). Set {VARIABLE}.") from error
    if not secret:
        raise InputError(f"{path} is empty. Restore the course's secret, or delete the file.")
    return secret


def _create(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_hex(32) + "\n")
        draft.flush()
        # A link appears whole or not at all, so two first runs agree on one secret.
        with suppress(FileExistsError):
            os.link(draft.name, path)
