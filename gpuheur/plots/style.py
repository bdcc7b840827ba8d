"""What the panels share."""

from typing import Any, NamedTuple

from gpuheur.result import Result
from gpuheur.summary import printable

BLUE, ORANGE, GREY = "#1f5fa8", "#e8590c", "#868e96"
WORDS: dict[str, Any] = {"parse_math": False, "usetex": False}
"""For any text that may hold the user's own."""


class Subject(NamedTuple):
    problem: Any
    result: Result
    positions: Any


def plain(text: object, most: int = 24) -> str:
    line = printable(text)
    return line if len(line) <= most else line[: most - 1] + "…"


def amount(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.6g}"
