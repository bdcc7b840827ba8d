"""Joining a kernel, a problem's operations and a target's primitives into one function."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

Function = Callable[..., Any]


class Namespace(ModuleType):
    """Stands for a module in a user's function, and holds just the names that it uses."""

    def items(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("__")}


@dataclass(frozen=True, eq=False)
class Kernel:
    """A kernel's source with its operations chosen, ready for any target."""

    function: Function
    operations: Mapping[str, Function]

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def digest(self) -> str:
        """A hash of all the code and constants that the kernel reaches."""
        facts: list[object] = []
        seen: dict[Function, int] = {}

        def visit(value: Any) -> None:
            value = _bound(value, self.operations)
            if isinstance(value, Namespace):
                for item in Namespace.items(value).values():
                    visit(item)
            elif not isinstance(value, FunctionType) or _is_librarys(value):
                facts.append(_describe(value))
            elif value in seen:
                facts.append(seen[value])
            else:
                seen[value] = len(seen)
                facts.append(value.__name__ if _is_stub(value) else _describe(value.__code__))
                for item in (value.__defaults__, *reached_by(value).values()):
                    visit(item)

        visit(self.function)
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def build(
        self, jit: Function, primitives: Mapping[str, Any], library: Mapping[Any, Any]
    ) -> Any:
        """Apply `jit` to the kernel and to all that it calls, with every stub replaced.

        `library` has the target's substitutes for
        NumPy's functions in users' code.
        """
        bindings = {**primitives, **self.operations}

        @cache
        def resolve(value: Any) -> Any:
            value = _bound(value, bindings)
            if isinstance(value, Namespace):
                linked = Namespace(value.__name__)
                vars(linked).update(resolve_all(Namespace.items(value)))
                return _shared(linked, value, jit)
            if isinstance(value, np.ufunc) and value in library:
                return resolve(library[value])
            if not isinstance(value, FunctionType) or _is_librarys(value):
                return value
            called = {k: v for k, v in reached_by(value).items() if isinstance(v, _LINKED)}
            return _compiled(jit, value, **resolve_all(called))

        def resolve_all(items: dict[str, Any]) -> dict[str, Any]:
            return {k: resolve(v) if isinstance(v, _LINKED) else v for k, v in items.items()}

        return resolve(self.function)


_LINKED = FunctionType, Namespace, np.ufunc


def _shared(linked: Namespace, original: Namespace, jit: Function) -> Namespace:
    """The same object for every kernel, so that they share the functions that name it."""
    return vars(original).setdefault("__linked__", {}).setdefault(jit, linked)


@lru_cache(4096)
def _compiled(jit: Function, function: FunctionType, /, **called: Any) -> Any:
    """Cached, so that kernels share the work of compiling the helpers that they link alike."""
    from numba.core.types.misc import unliteral

    copy = rebuilt(function, reached_by(function) | called)
    dispatcher = jit(copy, inline=getattr(function, "inline", "never"))
    # numba would compile a helper anew for each constant passed to it. Inlining does that anyway.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template(
        tuple(map(unliteral, types)), named
    )
    return dispatcher


@lru_cache(512)
def link(function: Function, **operations: Function) -> Kernel:
    """Bind each `@linked` stub that `function` reaches to the operation of the same name."""
    return Kernel(function, operations)


def reached_by(function: FunctionType) -> dict[str, Any]:
    """The globals and captured variables that a function names."""
    code, scope = function.__code__, function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    reached = {name: scope[name] for name in names_in(code) if name in scope}
    return reached | {name: cell.cell_contents for name, cell in cells}


def rebuilt(function: FunctionType, reached: dict[str, Any]) -> FunctionType:
    """A copy of the function that sees only these values."""
    code, scope = function.__code__, reached | {"__name__": function.__module__}
    cells = tuple(CellType(reached[name]) for name in code.co_freevars)
    return FunctionType(code, scope, None, function.__defaults__, cells)


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _is_stub(value: object) -> bool:
    return isinstance(value, FunctionType) and hasattr(value, "is_stub") > hasattr(
        value, "is_default"
    )


def _is_librarys(function: FunctionType) -> bool:
    """numba has its own form of such a function."""
    return str(function.__module__).partition(".")[0] in ("numpy", "numba", "random")


def _bound(value: Any, bindings: Mapping[str, Any]) -> Any:
    """A stub may be bound to another stub."""
    while isinstance(value, FunctionType) and hasattr(value, "is_stub"):
        if value.__name__ not in bindings:
            break
        value = bindings[value.__name__]
    return value


def _describe(value: Any) -> object:
    """The same text in every process, for anything but a function that a kernel may name."""
    if isinstance(value, CodeType):
        shape = value.co_argcount, value.co_varnames, value.co_freevars
        return value.co_code, value.co_names, shape, _describe(value.co_consts)
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type):
        return value.__name__, getattr(value, "_fields", ())
    if isinstance(value, tuple):
        return _describe(type(value)), [_describe(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if callable(value) and hasattr(value, "__name__"):
        return getattr(value, "__module__", None), value.__name__
    return repr(value)
