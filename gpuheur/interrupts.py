"""Ctrl-C and SIGTERM as requests to stop at the end of the current launch."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any


class Termination(KeyboardInterrupt, SystemExit):
    """SIGTERM. It unwinds as Ctrl-C does, and then ends the process quietly with status 143."""

    def __init__(self, *arguments: object) -> None:
        super().__init__(*arguments)
        self.code = 128 + signal.SIGTERM


class Stop:
    """Whether a signal has asked a run to stop."""

    reason: str | None = None


def _terminate(*_: object) -> None:
    raise Termination


def unwinding_on_sigterm() -> AbstractContextManager[None]:
    """Make SIGTERM raise. By default it kills at once, or in a container may do nothing at all."""
    return _handling(signal.SIGTERM, signal.SIG_DFL, _terminate)


@contextmanager
def deferred(stop: Stop, at_once: Callable[[], bool] = bool) -> Iterator[None]:
    """Note the signals that would raise. A second Ctrl-C still raises, as any does `at_once`."""

    def handle(number: int, _: object) -> None:
        again, ending = stop.reason and number == signal.SIGINT, number == signal.SIGTERM
        stop.reason = "terminated" if ending else stop.reason or "interrupted"
        if again or at_once():
            raise Termination if ending else KeyboardInterrupt

    with ExitStack() as stack:
        stack.enter_context(_handling(signal.SIGINT, signal.default_int_handler, handle))
        stack.enter_context(_handling(signal.SIGTERM, _terminate, handle))
        yield


def reason_for(interrupt: KeyboardInterrupt) -> str:
    return "terminated" if isinstance(interrupt, Termination) else "interrupted"


@contextmanager
def _handling(number: int, usual: Any, handler: Any) -> Iterator[None]:
    """A caller's own handler stays."""
    ours = threading.current_thread() is threading.main_thread()
    ours = ours and signal.getsignal(number) is usual
    if ours:
        signal.signal(number, handler)
    try:
        yield
    finally:
        if ours:
            signal.signal(number, usual)
