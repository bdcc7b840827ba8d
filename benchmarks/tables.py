"""Rows as Markdown, and their place in the docs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gpuheur.atomic import write_atomically
from gpuheur.cli.info import devices, versions

from .peers import Peers
from .settings import Settings

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
LEAST_WIDTH = 16

Row = dict[str, str]
"""Each cell under its column's title."""


def markdown(rows: Iterable[Row]) -> Iterator[str]:
    """Lines as the rows arrive, so widths come from the titles."""
    for place, row in enumerate(rows):
        widths = [max(len(title), LEAST_WIDTH) for title in row]
        heading = [list(row), ["-" * width for width in widths]] if place == 0 else []
        for cells in [*heading, list(row.values())]:
            yield f"| {' | '.join(map(str.ljust, cells, widths))} |"


def caption(arguments: str, device: str, peers: Peers) -> str:
    found = devices()
    hardware = "; ".join(f"{name}: {found[name]}" for name in dict.fromkeys(["cpu", device]))
    software = [*(f"{name} {version}" for name, version in versions().items()), *peers.versions]
    reused = " The peer's figures are reused from an earlier run on the same processor and cores."
    return (
        f"From `python -m benchmarks {arguments}`. Hardware: {hardware}. "
        f"Software: {', '.join(software)}.{reused * peers.reused}"
    )


def write(region: str, lines: list[str]) -> None:
    """Replace what lies between the region's marks. A new region goes at the end of PAGE."""
    opening, closing = f"<!-- {region} -->", f"<!-- end of {region} -->"
    pages = (page for page in PAGE.parent.glob("*.md") if opening in page.read_text("utf-8"))
    path = next(pages, PAGE)
    block, page = "\n".join([opening, "", *lines, "", closing]), path.read_text(encoding="utf-8")
    pattern = f"{re.escape(opening)}.*?{re.escape(closing)}"
    page, count = re.subn(pattern, lambda _: block, page, flags=re.DOTALL)
    write_atomically(path, page if count else f"{page}\n{block}\n")


def picture_path(name: str, settings: Settings) -> Path | None:
    return PAGE.with_name("pictures") / f"{name}.png" if settings.write else None
