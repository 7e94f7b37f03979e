"""The course secret, from which all hidden draws follow."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.course.locate import Course
from grader.errors import InputError
from grader.grading.draws import fingerprint

SECRET_FILE = ".pacgrade-secret"
FINGERPRINT_FILE = "secret.fingerprint"
VARIABLE = "PACGRADE_SECRET"


def secret_path(course: Course) -> Path:
    """An installed package may be read-only or replaced, so its secret is kept with the user."""
    if course.installed:
        import click

        return Path(click.get_app_dir("pacgrade")) / SECRET_FILE
    return course.root / SECRET_FILE


def course_secret(course: Course) -> str:
    """PACGRADE_SECRET if it is set, or else the course's own, which is made on first use.

    If the course has committed a fingerprint, only the secret that it names is accepted.
    """
    path, pin = secret_path(course), course.root / FINGERPRINT_FILE
    advice = f"Get the course's secret from its instructor, and put it in {path} or {VARIABLE}."
    if secret := os.environ.get(VARIABLE, "").strip():
        origin = VARIABLE
    elif pin.exists() and not path.exists():
        raise InputError(f"This copy of the course has no secret. {advice}")
    else:
        if not path.exists():
            _create(path)
        secret, origin = _read(path), str(path)
    if pin.exists() and _read(pin) != fingerprint(secret):
        raise InputError(f"The secret in {origin} is not the one that {pin} names. {advice}")
    return secret


def pin_secret(course: Course) -> None:
    """Records which secret the course uses, in a file that is safe to commit."""
    named = fingerprint(course_secret(course))
    (course.root / FINGERPRINT_FILE).write_text(named + "\n", encoding="utf-8")


def rotate_secret(course: Course) -> Path | None:
    """Makes a new secret, and returns where the old one is kept for late regrades."""
    if os.environ.get(VARIABLE):
        raise InputError(f"{VARIABLE} would override the new secret. Unset it first.")
    path, pin = secret_path(course), course.root / FINGERPRINT_FILE
    retired = None
    if path.exists():
        retired = path.replace(path.with_name(f"{path.name}-{fingerprint(_read(path))}"))
    _create(path)
    if pin.exists():
        pin.unlink()
        pin_secret(course)
    return retired


def _read(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig").strip()
    except UnicodeError as error:
        raise InputError(f"Save {path} as UTF-8 ({error}).") from error
    if len(text.splitlines()) != 1 or not text.isprintable():
        raise InputError(f"{path} should hold one line of plain text. Restore it.")
    return text


def _create(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_hex(32) + "\n")
        draft.flush()
        # A link appears whole or not at all, so two first runs agree on one secret.
        with suppress(FileExistsError):
            os.link(draft.name, path)
