"""Users' functions, fixed as they are now, so that they can be linked like a kernel's own."""

import dis
import numbers
import re
import traceback
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .link import Namespace, names_in, reached_by, rebuilt

MOST_FUNCTIONS = 200
KNOWN_TO_NUMBA = ("math", "cmath", "numpy", "operator", "random", "numba")
NOT_THE_USERS = re.compile(r"(cuda_kernels|gpuheur[/\\](backends|layouts)|site-packages)[/\\]")
PLAIN = (numbers.Number, np.generic, str, type(None), type, np.ufunc, BuiltinFunctionType)


class CompileError(ValueError):
    """A user's function cannot be compiled for a target."""


class KernelError(RuntimeError):
    """A kernel raised an exception, which only a user's function within it can do."""


class Freezer:
    """Copies functions with the present values of all that they name, for the cache to hash.

    A copy belongs to no module, which marks it as a user's, and keeps numba from importing one.
    """

    def __init__(self) -> None:
        self.raises: str | None = None
        """Where one of the functions has a `raise` or an `assert`, if any has."""
        self._done: dict[FunctionType, FunctionType | None] = {}

    def function(self, function: Callable[..., Any]) -> FunctionType:
        function = getattr(function, "py_func", function)  # It is already jitted.
        if not isinstance(function, FunctionType):
            raise CompileError(f"a {type(function).__name__} is not a plain function")
        where = _place(function.__code__.co_filename, function.__code__.co_firstlineno)
        if function in self._done:
            if (frozen := self._done[function]) is None:
                raise CompileError(f"{where}: {function.__name__} calls itself")
            return frozen
        if len(self._done) > MOST_FUNCTIONS:
            raise CompileError(f"{where}: it reaches over {MOST_FUNCTIONS} Python functions")
        self._done[function] = None
        steps = list(_instructions(function.__code__))
        if any(step.opname == "RAISE_VARARGS" for step in steps):
            self.raises = self.raises or where
        names = set(names_in(function.__code__))
        # An attribute may share its name with a global that has nothing to do with it.
        loaded = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        reached = {
            name: self._value(value, f"{where}: {name}", names)
            for name, value in reached_by(function).items()
            if name in loaded or name in function.__code__.co_freevars
        }
        frozen = self._done[function] = rebuilt(function, reached)
        frozen.__module__ = None  # type: ignore[assignment]
        return frozen

    def _value(self, value: Any, what: str, names: set[str]) -> Any:
        library = (getattr(value, "__module__", None) or "").partition(".")[0]
        if hasattr(value, "py_func") or (
            isinstance(value, FunctionType) and library not in KNOWN_TO_NUMBA
        ):
            return self.function(value)
        if isinstance(value, ModuleType):
            return self._module(value, what, names)
        if isinstance(value, PLAIN) or (callable(value) and library in KNOWN_TO_NUMBA):
            return value
        if isinstance(value, tuple):
            items = [self._value(item, what, names) for item in value]
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        return np.array(numbers_of(value, what))

    def _module(self, module: ModuleType, what: str, names: set[str]) -> ModuleType:
        if module.__name__ != "numpy" and module.__name__.partition(".")[0] in KNOWN_TO_NUMBA:
            return module
        space, held = Namespace(module.__name__), vars(module)
        for name in sorted(names):
            if name in held or (module is np and name in ("random", "linalg")):
                setattr(
                    space,
                    name,
                    self._value(getattr(module, name), f"{what}.{name}", names - {name}),
                )
        return space


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def numbers_of(value: Any, what: str) -> np.ndarray:
    """An array or a list of numbers, as an array that a kernel can take."""
    if isinstance(value, np.ndarray | list):
        try:
            array = np.ascontiguousarray(value)
        except ValueError:
            raise CompileError(f"{what} is a ragged list") from None
        if array.dtype.kind in "biufc" and array.dtype.isnative:
            return array
    raise CompileError(f"{what} is a {type(value).__name__}, and not numbers, an array or a tuple")


def explain(error: Exception) -> CompileError:
    """A compiler's pages of text as the innermost line of the user's own, and the first reason."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    # An error in a late pass names no line, but the pass itself knows where it was.
    passes = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    spots = [vars(item).get("loc") for item in passes if hasattr(item, "__dict__")]
    places = re.findall(r'File "([^"]+)", line (\d+)', text)
    places += [(spot.filename, spot.line) for spot in reversed(spots) if spot]
    own = [(path, int(line)) for path, line in places if not NOT_THE_USERS.search(path)]
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    reasons = [line for line in lines if not line.startswith("Failed in")] or [type(error).__name__]
    reason = " ".join(reasons[:2] if reasons[0].endswith(":") else reasons[:1])
    if "array_allocate" in text or "NRT" in text:
        reason = "it makes a new array"
    reason = re.sub(r" at 0x[0-9a-f]+", "", reason)[:300]
    return CompileError(f"{_place(*own[0])}: {reason}" if own else reason)


def _place(path: str, line: int) -> str:
    return f"{path}, line {line}"
