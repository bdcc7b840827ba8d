"""Printing that treats file names and labels as text, never as markup or terminal commands."""

from collections.abc import Mapping


def printable(text: object) -> str:
    """One line, with each control character spelled out as Python would."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def print_facts(title: str, facts: Mapping[str, object], style: str = "bold") -> None:
    """A title, and under it an aligned line for each fact."""
    from rich.console import Console
    from rich.text import Text

    console, width = Console(soft_wrap=True), max(map(len, facts)) + 2
    console.print(Text(printable(title), style))
    for name, fact in facts.items():
        console.print(Text.assemble((f"  {name:{width}}", "cyan"), printable(fact)))
