"""A run's settings as stored, and what a later request may and may not change."""

from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from gpuheur.islands.settings import Islands
from gpuheur.request import Request
from gpuheur.result import algorithm_from, algorithm_record

NUMBERS = "time_limit", "steps", "target", "patience", "seed", "population", "keep"


def record_of(request: Request) -> dict[str, Any]:
    return {field.name: getattr(request, field.name) for field in fields(request)} | {
        "algorithm": request.algorithm and algorithm_record(request.algorithm),
        "islands": request.islands and asdict(request.islands),
    }


def conflicts(request: Request, asked: dict[str, Any], chosen: dict[str, Any]) -> list[str]:
    """Each explicit setting must be what was asked for then, or what the defaults chose."""
    now, found = record_of(request), []

    def compare(name: str, given: Any, *stored: Any) -> None:
        if given is not None and given not in stored:
            had = next((value for value in stored if value is not None), None)
            had = f"no {name}" if had is None else f"{name} {had!s:.60}"
            found.append(f"it has {had}, but you gave {given!s:.60}")

    for name in NUMBERS:
        compare(name, now[name], asked[name], chosen.get(name))
    if algorithm := now["algorithm"]:
        same = algorithm.pop("name") == chosen["algorithm"]["name"]
        compare("algorithm", request.algorithm.name, chosen["algorithm"]["name"])  # type: ignore[union-attr]
        for name, value in algorithm.items() if same else ():
            then = [part.get(name) for part in (asked["algorithm"], chosen["algorithm"]) if part]
            compare(name, value, *then)
    if now["islands"] and not asked["islands"]:
        found.append("it has no islands")
    elif now["islands"] and request.islands != Islands():
        for name, value in now["islands"].items():
            compare(f"islands with {name}", value, asked["islands"][name], chosen.get(name))
    if request.initial is not None and not _same_rows(request.initial, asked["initial"]):
        found.append("it started from other initial solutions")
    return found


def _same_rows(rows: np.ndarray, others: np.ndarray | None) -> bool:
    return (
        others is not None and len(rows) == len(others) and all(map(np.array_equal, rows, others))
    )


def resumed(request: Request, asked: dict[str, Any], chosen: dict[str, Any]) -> Request:
    """The stored request. Only a function must come from the new one."""
    stored = Request(**asked)
    return replace(
        stored,
        algorithm=algorithm_from(asked["algorithm"] or chosen["algorithm"], request.algorithm),
        seed=chosen["seed"],
        islands=asked["islands"] and Islands(**asked["islands"]),
    )
