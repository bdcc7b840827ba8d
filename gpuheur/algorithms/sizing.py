"""How many members a run gets."""

from gpuheur.layouts import Layout

from .base import Run

LEAST_WITHOUT_CLOCK = 8
"""Under a step budget the CPU's default does not follow its cores, so nor does the result."""
MOST_ROUNDS = 64


def choose_population(layout: Layout, run: Run, member_bytes: int, least: int = 1) -> int:
    """For an algorithm whose members are the layout's own chains."""
    enough = layout.sweep_work * layout.enough_sweeps
    wanted = _filling(layout, run, layout.team_members, layout.team_warps, enough)
    wanted *= layout.members_a_slot
    return fit(
        run,
        max(wanted, layout.teams(least) * layout.team_members),
        member_bytes,
        layout.team_members,
    )


def choose_groups(layout: Layout, run: Run, group: int, member_bytes: int, enough: float) -> int:
    """For an algorithm with a warp for each `group` members, who each need `enough` nanoseconds."""
    return fit(run, _filling(layout, run, group, None, enough * group), member_bytes, group)


def fit(run: Run, wanted: int, member_bytes: int, multiple: int = 1) -> int:
    """The caller's population, which must fit in memory, or else as much of `wanted` as does."""
    population = run.population or max(run.keep, wanted)
    member_bytes += 64
    if max(population, multiple) * member_bytes < 2**24:
        return population
    fitting = int(run.backend.free_bytes() * 0.8 / member_bytes) // multiple * multiple
    population = run.population or max(run.keep, min(wanted, fitting // 2))
    if population > fitting:
        raise ValueError(
            f"a population of {population} does not fit in the memory of {run.backend.name}; "
            f"{fitting} would"
        )
    return population


def _filling(layout: Layout, run: Run, team_members: int, warps: int | None, enough: float) -> int:
    """Members for every core, and more where there is time for each team's `enough` nanoseconds."""
    teams = 1 if layout.called else run.backend.team_slots(warps)
    if layout.called or run.backend is run.backend.host:
        if run.steps is not None or run.time_limit is None:
            return max(LEAST_WITHOUT_CLOCK // team_members, 2) * team_members
        teams *= int(min(max(run.time_limit * 1e9 / enough, 1), MOST_ROUNDS))
    return teams * team_members
