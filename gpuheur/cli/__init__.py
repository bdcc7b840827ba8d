"""The `gpuheur` command: its subcommands, and how each kind of failure ends."""

import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cyclopts import App, CycloptsError, Parameter

from gpuheur.interrupts import Termination, unwinding_on_sigterm
from gpuheur.summary import printable

MISTAKE, INTERRUPTED, CLOSED_PIPE, TERMINATED = 2, 130, 141, 143
COMMANDS = {
    "demo": "Solve built-in instances. Needs no file.",
    "solve": "Solve the instance in a file.",
    "search": "Find a pattern in a text, FASTA or image file.",
    "compile": "Fill the kernel cache ahead of time. Needs no GPU.",
    "info": "Show versions and devices, and why a GPU cannot be used.",
}

log = logging.getLogger("gpuheur")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may not fit the locale.
    with _messages_on_stderr(), unwinding_on_sigterm():
        try:
            status = _app()(sys.argv[1:] if arguments is None else list(arguments))
            sys.stdout.flush()
        except KeyboardInterrupt as interrupt:
            return TERMINATED if isinstance(interrupt, Termination) else INTERRUPTED
        except BrokenPipeError:
            for stream in (sys.stdout, sys.stderr):  # Python flushes both again as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            return CLOSED_PIPE
        except (CycloptsError, ValueError, OSError, MemoryError) as error:
            log.error("gpuheur: error: %s", _explain(error))
            return MISTAKE
    return status or 0


def _app() -> App:
    app = App(
        name="gpuheur",
        help="Populations of annealers and other searchers, on NVIDIA GPUs and on the CPU.",
        help_format="plaintext",  # A markup parser would double the time that --help takes.
        default_parameter=Parameter(negative_iterable=()),
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    for place, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"{__name__}.{name}:command", name=name, help=summary, sort_key=place)
    return app


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".strip()
    return " ".join(str(error).splitlines())


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    handler, level = logging.StreamHandler(), log.level
    handler.setFormatter(_Printable())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
