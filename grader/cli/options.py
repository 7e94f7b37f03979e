"""Options that several commands share."""

from pathlib import Path

import click

EXISTING = click.Path(exists=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)


def _names(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",") if name.strip()] if text else None


only = click.option("--only", metavar="PROBLEM,...", callback=_names, help="Only these problems.")
no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Run the code with your own rights. Only if you trust it."
)
