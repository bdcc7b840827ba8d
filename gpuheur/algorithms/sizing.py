"""How many members a run gets."""

from gpuheur.layouts import Layout

from .base import Run

LEAST_WITHOUT_CLOCK = 8
"""Under a step budget the CPU's default does not follow its cores, so nor does the result."""
MOST_ROUNDS = 64


def choose_population(layout: Layout, run: Run, member_bytes: int) -> int:
    """The caller's, which must fit in memory. By default, enough to fill the device or the time."""
    room = run.backend.free_bytes() * 0.8 / (member_bytes + 24)
    fitting = int(room) // layout.team_members * layout.team_members
    population = run.population or max(run.keep, min(_default(layout, run), fitting // 2))
    if population > fitting:
        raise ValueError(
            f"a population of {population} does not fit in the memory of {run.backend.name}; "
            f"{fitting} would"
        )
    return population


def _default(layout: Layout, run: Run) -> int:
    teams = run.backend.team_slots(layout.team_warps)
    if run.backend is run.backend.host:
        if run.steps is not None or run.time_limit is None:
            return max(LEAST_WITHOUT_CLOCK, 2 * layout.team_members)
        rounds = run.time_limit * 1e9 / (layout.sweep_work * layout.enough_sweeps)
        teams *= int(min(max(rounds, 1), MOST_ROUNDS))
    return teams * layout.team_members
