"""Printing that treats file names and labels as text, never as markup or terminal commands."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from gpuheur.summary import facts_of, printable

if TYPE_CHECKING:
    from gpuheur import Problem, Result


def print_facts(title: str, facts: Mapping[str, object], style: str = "bold") -> None:
    """A title, and under it an aligned line for each fact."""
    from rich.console import Console
    from rich.text import Text

    console, width = Console(soft_wrap=True), max(map(len, facts)) + 2
    console.print(Text(printable(title), style))
    for name, fact in facts.items():
        console.print(Text.assemble((f"  {name:{width}}", "cyan"), printable(fact)))


def print_result(name: str, problem: "Problem", result: "Result", **more: object) -> None:
    facts = facts_of(result, "maximised" if problem.maximize else "minimised")
    title = f"{name}: {repr(problem).strip('<>').replace(':', ',', 1)}"
    print_facts(title, facts | more, "bold" if result.feasible else "bold red")
