"""Each algorithm's parameters as options, derived from its dataclass and its docstring."""

import dataclasses
import inspect
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from cyclopts import Group, Parameter
from docstring_parser import numpydoc

from gpuheur.algorithms import ALGORITHMS, Algorithm
from gpuheur.problems import Problem

GROUP = Group("Algorithm", sort_key=3)
Command = TypeVar("Command", bound=Callable[..., Any])


def number(text: str | None) -> Any:
    """An exact int, else a float, else the text itself, for the library's checks to refuse."""
    for kind in (int, float):
        try:
            return kind(text or "")
        except ValueError:
            continue
    return text


def with_algorithm_options(*kinds: type[Algorithm]) -> Callable[[Command], Command]:
    """Replace a command's closing `**keywords` with an option for each algorithm's each field."""

    def extend(command: Command) -> Command:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        names = dict.fromkeys(name for kind in kinds for name in _fields(kind))
        extended = signature.replace(parameters=[*own, *(_option(name, kinds) for name in names)])
        command.__signature__ = extended  # type: ignore[attr-defined]
        return command

    return extend


def build_algorithm(name: str | None, given: dict[str, Any], problem: Problem) -> Algorithm | None:
    """The named algorithm, or else the first that suits the problem and has the given fields."""
    if name is None and not given:
        return None
    fitting = {key: kind for key, kind in ALGORITHMS.items() if isinstance(problem, kind.problems)}
    subject = f"a {type(problem).__name__}"
    if name is None:
        name = next((k for k, kind in fitting.items() if given.keys() <= _fields(kind).keys()), "")
        if not name:
            raise ValueError(f"no algorithm for {subject} takes {' with '.join(map(_flag, given))}")
    if name not in fitting:
        fault = f"{name} cannot solve {subject}" if name in ALGORITHMS else f"no algorithm {name!r}"
        raise ValueError(f"{fault}; choose from {', '.join(fitting)}")
    kind = fitting[name]
    if lacking := [key for key in given if key not in _fields(kind)]:
        options = ", ".join(map(_flag, _fields(kind))) or "none"
        raise ValueError(f"{name} has no option {_flag(lacking[0])}; it has {options}")
    return kind(**{key: _value(text, _types(kind, key)) for key, text in given.items()})


def _fields(kind: type[Algorithm]) -> dict[str, dataclasses.Field]:
    return {field.name: field for field in dataclasses.fields(kind) if field.init}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _types(kind: type[Algorithm], name: str) -> set[Any]:
    """What a field may hold, apart from None."""
    hint = get_type_hints(kind)[name]
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return {get_origin(member) or member for member in members} - {type(None)}


def _option(name: str, among: Sequence[type[Algorithm]]) -> inspect.Parameter:
    """Its value stays text until the algorithm is known, since each may give it its own type."""
    owners = [kind for kind in among if name in _fields(kind)]
    meanings: dict[str, list[str]] = {}
    for kind in owners:
        meanings.setdefault(_meaning(kind, name), []).append(kind.name)
    text = "\n\n".join(f"{meaning} ({', '.join(kinds)})" for meaning, kinds in meanings.items())
    types = set().union(*(_types(kind, name) for kind in owners))
    parameter = Parameter(
        help=text, group=GROUP, metavar="NUMBER" if types <= {int, float} else None
    )
    hint = Annotated[bool | None if types == {bool} else str | None, parameter]  # type: ignore
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)


def _meaning(kind: type[Algorithm], name: str) -> str:
    kinds = [base for base in kind.__mro__ if name in inspect.get_annotations(base)]
    entries = numpydoc.parse(kinds[0].__doc__ or "").params
    words = " ".join(e.description or "" for e in entries if name in e.arg_name.split(", ")).split()
    default = _fields(kind)[name].default
    if isinstance(default, str | int | float):
        words.append(f"Default: {default}.")
    return " ".join(words)


def _value(given: str | bool, types: set[Any]) -> Any:
    if isinstance(given, bool):
        return given
    items = tuple(map(number, given.split(",")))
    if len(items) == 1 and types & {int, float}:
        return items[0]
    numeric = not any(isinstance(item, str) for item in items)
    return items if numeric and types & {Sequence, tuple, list} else given
