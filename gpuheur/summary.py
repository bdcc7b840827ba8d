"""A result as a few lines for a person."""

from html import escape
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpuheur.result import Cluster, Result

WIDTH = 60
STOP_REASONS = {
    "time_limit": "at the time limit",
    "steps": "at the step limit",
    "target": "on reaching the target",
    "patience": "when it stopped improving",
    "optimal": "at once: the solution is optimal",
    "converged": "when the population agreed",
    "exhausted": "after covering the space many times",
    "interrupted": "on Ctrl-C",
    "terminated": "on SIGTERM",
    "cluster_lost": "when the cluster was lost",
}


def printable(text: object) -> str:
    """One line, with each control character spelled out as Python would."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def as_html(result: "Result") -> str:
    """A notebook would set text between dollar signs as mathematics, but not within code."""
    cell = '<td style="text-align: left"><code>{}</code></td>'
    facts = facts_of(result, "feasible").items()
    rows = (
        f"<tr><th>{name}</th>{cell.format(escape(printable(fact)))}</tr>" for name, fact in facts
    )
    return f"<table>{''.join(rows)}</table>"


def facts_of(result: "Result", verdict: str) -> dict[str, object]:
    """`verdict` goes beside the value, unless there is bad news."""
    compiling = f", after {result.compile_seconds:.1f} s of compiling"
    islands = f"{result.islands} islands of " if "islands" in result.details else ""
    if not result.feasible:
        verdict = "INFEASIBLE: no solution that was found meets every constraint"
    if result.details.get("found") is False:
        verdict = "NOT FOUND: no stable cluster formed at a match; this is only the best tried"
    facts: dict[str, object] = {"value": f"{result.value} ({verdict})"}
    if len(result.values) > 1:
        facts["kept"] = _abbreviated(result.values.tolist())
    return facts | {
        "solution": _shown(result),
        **{
            f"cluster {place}": f"{_shown(one)}, value {one.value:g}, {one.size:,} agents"
            for place, one in enumerate(result.details.get("clusters", ()), 1)
        },
        "search": f"{result.algorithm.name}, {islands}population {result.population:,}, "
        f"{result.steps:,} steps, seed {result.seed}",
        "time": f"{result.seconds:.2f} s on {result.device}"
        + compiling * (result.compile_seconds > 0),
        "stopped": STOP_REASONS.get(result.stop_reason, result.stop_reason),
    }


def _shown(found: "Result | Cluster") -> str:
    solution = found.solution
    return _abbreviated(
        found.labelled or ([solution] if isinstance(solution, int) else solution.tolist())
    )


def _abbreviated(items: list | dict) -> str:
    words = (
        (f"{k}={v:.5g}" if isinstance(v, float) else f"{k}={v}" for k, v in items.items())
        if isinstance(items, dict)
        else map(str, items)
    )
    shown = list(islice(words, WIDTH))
    separator = ", " if any(" " in word for word in shown) else " "
    while len(shown) > 1 and len(separator.join(shown)) > WIDTH:
        shown.pop()
    return separator.join(shown) + f" ... ({len(items):,} in all)" * (len(shown) < len(items))
