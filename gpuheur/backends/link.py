"""Joining a kernel, a problem's operations and a target's primitives into one function."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

Function = Callable[..., Any]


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
            if _is_stub(value):
                value = self.operations.get(value.__name__, value.__name__)
            if not isinstance(value, FunctionType):
                facts.append(_describe(value))
            elif value in seen:
                facts.append(seen[value])
            else:
                seen[value] = len(seen)
                facts.append((_describe(value.__code__), value.__defaults__))
                for reached in _globals_of(value).values():
                    visit(reached)

        visit(self.function)
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def build(self, jit: Function, primitives: Mapping[str, Any]) -> Any:
        """Apply `jit` to the kernel and to all that it calls, with every stub replaced."""
        bindings = {**primitives, **self.operations}

        @cache
        def resolve(value: FunctionType) -> Any:
            if _is_stub(value):
                value = bindings[value.__name__]
            if not isinstance(value, FunctionType):
                return value
            called = {k: v for k, v in _globals_of(value).items() if isinstance(v, FunctionType)}
            return _compiled(jit, value, **{name: resolve(item) for name, item in called.items()})

        return resolve(self.function)


@cache
def _compiled(jit: Function, function: FunctionType, /, **called: Any) -> Any:
    """Cached, so that kernels share the work of compiling the helpers that they link alike."""
    from numba.core.types.misc import unliteral

    scope = function.__globals__ | called
    dispatcher = jit(FunctionType(function.__code__, scope, None, function.__defaults__))
    # numba would compile a helper anew for each constant passed to it. Inlining does that anyway.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template(
        tuple(map(unliteral, types)), named
    )
    return dispatcher


@cache
def link(function: Function, **operations: Function) -> Kernel:
    """Bind each `@linked` stub that `function` reaches to the operation of the same name."""
    return Kernel(function, operations)


def _is_stub(value: object) -> bool:
    return isinstance(value, FunctionType) and hasattr(value, "is_stub")


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _globals_of(function: FunctionType) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in _names(function.__code__) if name in scope}


def _describe(value: Any) -> object:
    """The same text in every process, for anything but a function that a kernel may name."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_describe(item) for item in value.co_consts]
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type):
        return value.__name__, getattr(value, "_fields", ())
    return repr(value)
