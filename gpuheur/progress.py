"""Progress on standard error: a live bar on a terminal, occasional plain lines elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .result import Progress

LINE_SECONDS = 2.0
"""The first plain line's delay. Later ones come less and less often."""

Reporter = Callable[[Progress], object]


@contextmanager
def reporter(wanted: bool) -> Iterator[Reporter]:
    if not wanted:
        yield lambda _: None
    elif sys.stderr.isatty():
        with _bar() as report:
            yield report
    else:
        yield _lines()


def _lines() -> Reporter:
    due = 0.0

    def report(record: Progress) -> None:
        nonlocal due
        if record.seconds >= due:
            due = record.seconds + min(LINE_SECONDS + record.seconds / 4, 60)
            where = f"{record.share:4.0%}  {record.seconds:.1f} s  step {record.step}"
            print(f"{where}  best {record.value}", file=sys.stderr)

    return report


@contextmanager
def _bar() -> Iterator[Reporter]:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), "{task.description}"
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda record: bar.update(
            task, completed=record.share, description=f"{record.seconds:.1f} s  best {record.value}"
        )
