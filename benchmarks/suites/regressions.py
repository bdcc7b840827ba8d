"""NIST's nonlinear regressions, from bounds alone, against their certified residuals."""

import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

import gpuheur as gh
from benchmarks.instances import listed
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row

MODELS = [
    "Bennett5",
    "BoxBOD|Misra1a",
    "Chwirut",
    "DanWood",
    "ENSO",
    "Eckerle4",
    "Gauss",
    "Hahn1|Thurber",
    "Kirby2",
    "Lanczos",
    "MGH09",
    "MGH10",
    "MGH17",
    "Misra1b",
    "Misra1c",
    "Misra1d",
    "Nelson",
    "Rat42",
    "Rat43",
    "Roszman1",
]
REACH = 4


class Observations(NamedTuple):
    model: int
    rows: np.ndarray
    """The response, and then one or two predictors."""


def _cycle(x: float, period: float, a: float, b: float) -> float:
    return a * math.cos(2 * math.pi * x / period) + b * math.sin(2 * math.pi * x / period)


def _bell(x: float, height: float, centre: float, width: float) -> float:
    return height * math.exp(-(((x - centre) / width) ** 2))


def _predicted(model: int, b: np.ndarray, x: float, z: float) -> float:
    """One function for all the models, so that there is one kernel to compile."""
    if model == 0:
        return b[0] * (b[1] + x) ** (-1 / b[2])
    if model == 1:
        return b[0] * (1 - math.exp(-b[1] * x))
    if model == 2:
        return math.exp(-b[0] * x) / (b[1] + b[2] * x)
    if model == 3:
        return b[0] * x ** b[1]
    if model == 4:
        return (
            b[0]
            + _cycle(x, 12.0, b[1], b[2])
            + _cycle(x, b[3], b[4], b[5])
            + _cycle(x, b[6], b[7], b[8])
        )
    if model == 5:
        return _bell(x, b[0] / b[1], b[2], math.sqrt(2) * b[1])
    if model == 6:
        return b[0] * math.exp(-b[1] * x) + _bell(x, b[2], b[3], b[4]) + _bell(x, b[5], b[6], b[7])
    if model == 7:
        return (b[0] + x * (b[1] + x * (b[2] + x * b[3]))) / (
            1 + x * (b[4] + x * (b[5] + x * b[6]))
        )
    if model == 8:
        return (b[0] + x * (b[1] + x * b[2])) / (1 + x * (b[3] + x * b[4]))
    if model == 9:
        return b[0] * math.exp(-b[1] * x) + b[2] * math.exp(-b[3] * x) + b[4] * math.exp(-b[5] * x)
    if model == 10:
        return b[0] * x * (x + b[1]) / (x * (x + b[2]) + b[3])
    if model == 11:
        return b[0] * math.exp(b[1] / (x + b[2]))
    if model == 12:
        return b[0] + b[1] * math.exp(-x * b[3]) + b[2] * math.exp(-x * b[4])
    if model == 13:
        return b[0] * (1 - 1 / (1 + b[1] * x / 2) ** 2)
    if model == 14:
        return b[0] * (1 - 1 / math.sqrt(1 + 2 * b[1] * x))
    if model == 15:
        return b[0] * b[1] * x / (1 + b[1] * x)
    if model == 16:
        return b[0] - b[1] * x * math.exp(-b[2] * z)
    if model == 17:
        return b[0] / (1 + math.exp(b[1] - b[2] * x))
    if model == 18:
        return b[0] / (1 + math.exp(b[1] - b[2] * x)) ** (1 / b[3])
    return b[0] - b[1] * x - math.atan(b[2] / (x - b[3])) / math.pi


def _residual(b: np.ndarray, data: Observations) -> float:
    total, rows = 0.0, data.rows
    for i in range(len(rows)):
        total += (
            rows[i, 0] - _predicted(data.model, b, rows[i, 1], rows[i, rows.shape[1] - 1])
        ) ** 2
    return total


def regression(path: Path) -> gh.Continuous:
    """Each parameter lies within REACH times the size of NIST's second starting value from it."""
    text = path.read_text()
    starts = np.array(re.findall(r"b\d+ =\s+\S+\s+(\S+)\s+\S+E\S+\s+\S+E", text), np.float64)
    rows = np.loadtxt(text.rpartition("\nData:")[2].splitlines()[1:])
    if path.stem == "Nelson":
        rows[:, 0] = np.log(rows[:, 0])
    model = next(index for index, names in enumerate(MODELS) if re.match(names, path.stem))
    bounds = starts[:, None] + REACH * np.abs(starts[:, None]) * [-1, 1]
    return gh.Continuous(_residual, bounds, data=Observations(model, rows))


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    entries = [(name, row) for name, row in listed(settings).items() if row["format"] == "nist"]
    for name, entry in entries[: 2 if settings.quick else None]:
        if settings.data and settings.wants(name):
            problem, certified = (
                regression(settings.data / entry["file"]),
                float(entry["best_known"]),
            )
            # Lanczos1's residual is rounding noise, so it needs the absolute term.
            target, seconds = certified * (1 + 1e-6) + 1e-20, settings.seconds or 2.0
            solve = partial(
                gh.solve, problem, time_limit=seconds, target=target, device=settings.device
            )
            runs = [solve(seed=seed) for seed in settings.seed_list]
            reached = sum(run.value <= target for run in runs)
            yield {
                "regression": name,
                "parameters": str(problem.size),
                "runs that reach six digits": f"{reached} of {len(runs)}",
                "mean seconds": f"{fmean(r.seconds for r in runs):.2f}",
            }
