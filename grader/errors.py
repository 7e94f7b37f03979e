"""Errors that stop a command. A student's faults are never exceptions: they are results."""


class PacgradeError(Exception):
    """Base of every error whose message is written for the user."""

    stack: object = None
    """Where it arose, if it was kept to be raised later."""


class InputError(PacgradeError):
    """The person at the keyboard gave a name, an option or a file that cannot be used."""


class AuthorError(PacgradeError):
    """An assignment's settings or code are at fault."""


class GraderError(PacgradeError):
    """pacgrade, or the machine that it runs on, is at fault."""
