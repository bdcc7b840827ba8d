"""What a run returns, and its stored form."""

import dataclasses
import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from gpuheur.atomic import write_atomically
from gpuheur.interrupts import Termination
from gpuheur.summary import as_html

FORMAT = 1
"""The version of the stored form. Every later release must still open every earlier one."""


@dataclass(frozen=True)
class Progress:
    """Where a run stood between two launches."""

    step: int
    seconds: float
    value: int | float
    """The best value so far."""
    share: float
    """The part of the budget that is spent, from 0 to 1."""
    spread: tuple[float, ...] = ()
    """The members' present values: a tenth, half and nine tenths of the way from the best."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "spread", tuple(map(float, self.spread)))

    @property
    def best(self) -> int | float:
        return self.value


class Cluster(NamedTuple):
    """Agents of a swarm that are active at the same hypothesis."""

    solution: Any
    size: int
    value: int | float
    labelled: Any


@dataclass(kw_only=True, eq=False, repr=False)
class Result:
    """The best that a run found, and what is needed to repeat the run."""

    value: int | float
    """In the problem's own sense: a cut is maximised."""
    solution: np.ndarray
    feasible: bool
    values: np.ndarray
    solutions: np.ndarray
    """The best `keep` members, one a row and best first, to go with `values`."""
    stop_reason: str
    seed: int
    device: str
    algorithm: Any
    """The algorithm's dataclass, with its parameters as they were resolved."""
    population: int
    steps: int
    seconds: float
    compile_seconds: float
    history: list[Progress]
    labelled: Any = None
    """The solution in the input's own labels, if it had any."""
    details: dict[str, Any] = dataclasses.field(default_factory=dict)
    """What else the algorithm reports. Each entry is also an attribute, as in `result.entropy`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["details"][name]
        except KeyError:
            raise AttributeError(f"this result has no {name!r}") from None

    def __repr__(self) -> str:
        verdict = "found" if "found" in self.details else "feasible"
        return (
            f"Result(value={self.value}, {verdict}={self.feasible}, "
            f"stop_reason={self.stop_reason!r}, steps={self.steps}, population={self.population}, "
            f"seconds={self.seconds:.3g}, device={self.device!r}, seed={self.seed})"
        )

    def _repr_html_(self) -> str:
        return as_html(self)

    def to_dict(self) -> dict[str, Any]:
        """The fields as strict JSON's types. Infinity and NaN are "inf", "-inf" and "nan"."""
        record = {"format": FORMAT, **_fields(self)}
        record["algorithm"] = algorithm_record(self.algorithm)
        record["history"] = [_fields(progress) for progress in self.history]
        if not np.size(self.solution):
            record["empty_shape"] = self.solution.shape
        if isinstance(self.labelled, dict) and not all(isinstance(k, str) for k in self.labelled):
            # JSON's keys are strings, so the labels themselves go alongside.
            record["labels"] = list(self.labelled)
            text = str if len(set(map(str, self.labelled))) == len(self.labelled) else repr
            record["labelled"] = {text(key): value for key, value in self.labelled.items()}
        return _plain(record)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result as JSON, replacing any file at `path` in one step."""
        write_atomically(path, self.to_json() + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read what `save` wrote, in this release or an earlier one."""
        try:
            return cls.from_dict(json.loads(Path(path).read_text(encoding="utf-8-sig")))
        except KeyError as error:
            raise ValueError(f"{path} is not a saved result: it has no {error}") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(f"{path} cannot be loaded as a result: {error}") from None

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Self:
        if record["format"] > FORMAT:
            raise ValueError(
                f"it has format {record['format']}, and this release reads up to format {FORMAT}; "
                "upgrade gpuheur"
            )
        fields = {field.name: record[field.name] for field in dataclasses.fields(cls)}
        labelled = record["labelled"]
        if "labels" in record:
            labelled = dict(zip(_label(record["labels"]), labelled.values(), strict=True))
        elif isinstance(labelled, list):
            labelled = list(_label(labelled))
        shape = record.get("empty_shape")
        fields.update(
            value=_number(record["value"]),
            solution=_array(record["solution"], shape),
            values=_values(record["values"]),
            solutions=stacked([_array(solution, shape) for solution in record["solutions"]]),
            algorithm=algorithm_from(record["algorithm"]),
            history=[
                Progress(**{key: _number(value) for key, value in entry.items()})
                for entry in record["history"]
            ],
            labelled=labelled,
            details={key: _detail(key, value) for key, value in record["details"].items()},
        )
        return cls(**fields)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` holds the best that was found before it."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


class Terminated(Interrupted, Termination):
    """SIGTERM during a run. Left uncaught, it ends the process with status 143."""


class ClusterLost(ConnectionError):
    """The cluster failed during a run. `result` holds the best that it had reported."""

    def __init__(self, result: Result) -> None:
        super().__init__("the cluster was lost before the run finished")
        self.result = result


CUT_SHORT = {"interrupted": Interrupted, "terminated": Terminated, "cluster_lost": ClusterLost}


def raise_if_cut_short(result: Result) -> None:
    if result.stop_reason in CUT_SHORT:
        raise CUT_SHORT[result.stop_reason](result)


def algorithm_record(algorithm: Any) -> dict[str, Any]:
    return _plain({"name": algorithm.name, **_fields(algorithm)})


def algorithm_from(record: dict[str, Any], given: Any = None) -> Any:
    """A record holds only a function's name, so functions come from the `given` algorithm."""
    from gpuheur.algorithms import ALGORITHMS

    parameters = {key: _parameter(value) for key, value in record.items()}
    if (name := parameters.pop("name")) not in ALGORITHMS:
        raise ValueError(f"this release has no algorithm {name!r}; upgrade gpuheur")
    functions = {key: value for key in parameters if callable(value := getattr(given, key, None))}
    return ALGORITHMS[name](**parameters | functions)


def stacked(solutions: list[np.ndarray]) -> np.ndarray:
    """One array with a row for each; or, if their sizes differ as trees' do, an array of arrays."""
    if len({np.shape(solution) for solution in solutions}) == 1:
        return np.stack(solutions)
    return np.fromiter(solutions, object)


def _fields(instance: Any) -> dict[str, Any]:
    """A dataclass's fields, with a function replaced by its name."""
    fields = {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}
    for name, value in fields.items():
        if callable(value):
            fields[name] = f"function {getattr(value, '__qualname__', type(value).__qualname__)}"
    return fields


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if value.dtype.kind in "biu" else _plain(value.tolist())
    value = value._asdict() if isinstance(value, Cluster) else value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and math.isfinite(value):
        return value
    return value if value is None or isinstance(value, int | str) else str(value)


def _number(value: Any) -> Any:
    return float(value) if value in ("inf", "-inf", "nan") else value


def _parameter(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_parameter, value))
    if isinstance(value, str) and value.startswith("function "):
        return "function"
    return _number(value)


def _detail(key: str, value: Any) -> Any:
    if key == "clusters":
        return [Cluster(**entry | {"solution": _array(entry["solution"], None)}) for entry in value]
    return _values(value) if isinstance(value, list) else _number(value)


def _label(value: Any) -> Any:
    return tuple(map(_label, value)) if isinstance(value, list) else value


def _array(values: Any, empty_shape: list[int] | None) -> Any:
    array = np.array(values)
    if not array.size:
        return np.zeros(empty_shape or 0, np.int64)
    return array if array.ndim else array.item()


def _values(values: list[Any]) -> np.ndarray:
    huge = any(isinstance(value, int) and abs(value) >= 2**63 for value in values)
    return np.array([_number(value) for value in values], dtype=object if huge else None)
