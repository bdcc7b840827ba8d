"""Quality at a given time: the row that the suites of cuts and of tours share."""

from statistics import fmean

import gpuheur as gh

from .instances import Instance
from .peers import Record
from .settings import Settings
from .tables import Row


def race(
    instance: Instance,
    settings: Settings,
    seconds: float,
    rivals: dict[str, list[Record]],
    stop_at_best_known: bool = False,
) -> Row:
    """Run gpuheur's defaults, and give each column's mean gap and the time it really took."""
    problem, ours = instance.problem, []
    target = instance.best_known if stop_at_best_known else None
    for seed in settings.seed_list:
        result = gh.solve(
            problem, time_limit=seconds, target=target, seed=seed, device=settings.device
        )
        ours.append({"solutions": [result.solution], "seconds": result.seconds})
    columns = {f"gpuheur, {seconds:g} s": ours, **rivals}
    best = max if problem.maximize else min
    values = {
        title: [best(map(problem.evaluate, record["solutions"])) for record in records]
        for title, records in columns.items()
    }
    seen = best(value for column in values.values() for value in column)
    reference = seen if instance.best_known is None else instance.best_known
    row = {
        "instance": instance.name,
        "size": f"{problem.size:,}",
        "reference": f"{reference:,.10g}" + "*" * (instance.best_known is None),
    }
    for title, records in columns.items():
        if records:
            gaps = [reference - v if problem.maximize else v - reference for v in values[title]]
            gap = 100 * fmean(gaps) / abs(reference)
            row[title] = f"{gap:.3f}% ({fmean(record['seconds'] for record in records):.1f} s)"
        else:
            row[title] = "cannot run"
    return row
