"""Turns an author's Markdown into HTML that needs no script, font or network."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from xml.etree.ElementTree import tostring

from jinja2 import Environment, StrictUndefined
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.errors import AuthorError


def render_file(path: Path, variables: Mapping[str, Any]) -> Markup:
    """The file is a Jinja2 template of Markdown with `$` maths. A missing file is empty."""
    if not path.is_file():
        return Markup()
    try:
        template = Environment(undefined=StrictUndefined).from_string(path.read_text("utf-8-sig"))
        markdown = MarkdownIt("commonmark").enable("table")
        markdown.use(dollarmath_plugin, double_inline=True, allow_space=True, renderer=_mathml)
        tokens = markdown.parse(template.render(variables))
        for image in (each for token in tokens for each in token.children or ()):
            if image.type == "image":
                image.attrSet("src", _embedded(str(image.attrGet("src")), path.parent))
        return Markup(markdown.renderer.render(tokens, markdown.options, {}))
    except Exception as error:  # A template is the author's code.
        line = f", line {number}" if (number := getattr(error, "lineno", None)) else ""
        raise AuthorError(f"{path}{line}: {error}") from error


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        math = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception as error:  # latex2mathml's exceptions share no base.
        raise ValueError(f"cannot read the formula {latex} ({type(error).__name__})") from error
    for element in math.iter():
        # latex2mathml leaves character references, and any unknown command, in the text.
        element.text = element.text and unescape(element.text)
        if element.tag == "mi" and re.match(r"\\\w", element.text or ""):
            raise ValueError(f"unknown command {element.text} in the formula {latex}")
        if element.tag == "mi" and len(element.text or "") > 1 and not element.attrib:
            # Browsers space an operator, but set "n ln 3" as "nln3" if ln is an identifier.
            element.tag, element.attrib = "mo", {"lspace": "0.17em", "rspace": "0.17em"}
    return tostring(math, encoding="unicode")


def _embedded(address: str, folder: Path) -> str:
    if urlsplit(address).scheme == "data":
        return address
    if urlsplit(address).netloc:
        raise ValueError(f"the handout must work offline, so put the image {address} beside it")
    content = base64.b64encode((folder / unquote(address)).read_bytes()).decode()
    return f"data:{mimetypes.guess_type(address)[0]};base64,{content}"
