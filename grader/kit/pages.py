"""The kit's Jinja2 templates."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

_TEMPLATES = Environment(
    loader=PackageLoader("grader.kit"),
    autoescape=select_autoescape(["html.j2"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["number"] = lambda value: f"{value:,.10g}"


def fill(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.j2").render(values)
