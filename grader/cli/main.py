"""The entry point. Each command is a module here, which imports heavy things only when it runs."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

from grader.errors import PacgradeError
from grader.runtime import tune_interpreter
from grader.version import __version__

_COMMANDS = (
    "check",
    "curve",
    "grade",
    "regrade",
    "override",
    "appeal",
    "init",
    "new",
    "validate",
    "build",
    "rotate-secret",
)


def _module(command: str) -> str:
    return f"grader.cli.{command.replace('-', '_')}"


class _Refusal(click.ClickException):
    exit_code = 2  # 1 means that checks ran and did not all pass.


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # A student's kit has no staff commands.
        return [name for name in _COMMANDS if find_spec(_module(name))]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS or not find_spec(_module(cmd_name)):
            return None
        command: click.Command = import_module(_module(cmd_name)).command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (PacgradeError, OSError) as error:
            raise _Refusal(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pacgrade")
def _pacgrade() -> None:
    """Grade learning algorithms by their (epsilon, delta) promise."""


def main() -> None:
    tune_interpreter()
    _pacgrade(prog_name="pacgrade")
