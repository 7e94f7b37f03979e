"""Writes feedback to a console, whatever it can show."""

import os
import re
import shutil
import sys
import unicodedata
from typing import Any

import click

_NARROWEST, _WIDEST = 60, 100
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿᵈᵏᵐ]+")
_SPELLINGS = {
    "ε": "eps",
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "≈": "~",
    "−": "-",
    "–": "-",
    "—": "--",
    "±": "+/-",
    "×": "x",
    "·": "*",
    "¬": "not ",
    "∞": "inf",
    "√": "sqrt",
    "∈": "in",
    "⊕": "xor",
    "∨": "or",
    "→": "->",
    "⁄": "/",
    "█": "#",
    "’": "'",
    "“": '"',
    "”": '"',
}


def abilities() -> dict[str, Any]:
    """The `colour` and `width` that suit standard output."""
    if not sys.stdout.isatty():
        return {}
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    columns = shutil.get_terminal_size().columns - 1
    return {"colour": not plain, "width": max(_NARROWEST, min(columns, _WIDEST))}


def show(text: str) -> None:
    click.echo(readable(text, sys.stdout.encoding or "utf-8"), nl=False)


def readable(text: str, encoding: str) -> str:
    """Spells out the symbols that `encoding` lacks: ε as eps, ≥ as >=, 3²⁰⁰ as 3^200."""

    def lacks(symbols: str) -> bool:
        return symbols.encode(encoding, "ignore").decode(encoding) != symbols

    def power(match: re.Match[str]) -> str:
        return "^" + unicodedata.normalize("NFKC", match[0]) if lacks(match[0]) else match[0]

    def spelt(symbol: str) -> str:
        if not lacks(symbol):
            return symbol
        if symbol in _SPELLINGS:
            return _SPELLINGS[symbol]
        if (name := unicodedata.name(symbol, "")).startswith("GREEK"):
            return name.split()[-1].lower() if symbol.islower() else name.split()[-1].title()
        if (simpler := unicodedata.normalize("NFKC", symbol)) != symbol:
            return "".join(map(spelt, simpler))
        return ascii(symbol)[1:-1]

    return re.sub(r"[^\x00-\x7f]", lambda match: spelt(match[0]), _SUPERSCRIPTS.sub(power, text))
