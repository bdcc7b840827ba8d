"""Stochastic diffusion search, after Bishop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from cuda_kernels.primitives import LANES
from gpuheur.layouts.hypotheses import Evidence, evidence_for
from gpuheur.problems import Hypotheses, Problem
from gpuheur.problems.inputs import as_numbers
from gpuheur.validation import one_of, real, whole

from .base import Algorithm, Run, Search
from .sizing import fit
from .swarms import CONTEXTS, Diffusion

MOST_DEFAULT_AGENTS = 1 << 18
MOST_SCOUTS, MOST_REMEMBERED = 1 << 16, 4096
STEPS_A_PASS = 4
"""While no cluster holds them, the agents cover the space in about this many steps."""
MOST_STEP_WORK = 2e7


@dataclass(frozen=True)
class StochasticDiffusion(Algorithm):
    """Agents try one cheap test of a hypothesis each, and those that pass recruit those that fail.

    The result has `found`, the `clusters` with their sizes and exact values, the `activity` at
    each step, and the `swarm`, to give a later run as `initial`.

    Parameters
    ----------
    recruitment
        passive: an inactive agent polls another. active: an active agent does. dual: both.
    priority
        In dual recruitment, which stands when an agent is offered two: passive or active.
    context
        An active agent starts afresh if it polls an active one (free), or one with the same
        hypothesis (sensitive), or never (none). By default sensitive for sequences and images.
    halting
        Stop on a stable largest cluster (strong), on stable activity (weak), or never (none).
    minimum
        The share of the agents that must be in that cluster, by default 0.02. Or the share that
        must be active, by default a tenth of the way from a random swarm's to 1.
    stable
        For how many steps it must hold.
    tolerance
        By how much the share may vary meanwhile. By default, a little more than chance would.
    coverage
        Do not halt until agents have drawn this many times as many hypotheses as there are. By
        default 8, but 0 when a given swarm holds a match.
    tests, passes
        An agent is active if it passes `passes` of `tests` partial tests. By default, all of them.
    window
        How many symbols in a row a sequence's partial test compares. By default an eighth of the
        pattern, up to 32.
    scouts
        A new hypothesis is the best of this many neighbours by a quick test, on sequences and
        images. 1 is a plain draw. By default, from the size of the space. It is multiplied, by up
        to 16, as clusters leave fewer agents to explore.
    jitter
        In a continuous space, the greatest error of a copy, as a multiple of the resolution.
        By default 1, or 0.25 for images.
    prior
        Weights for equal parts of the space, such as one for each hypothesis. From Python, an array
        with an axis for each of the first coordinates; for an image, a picture.
    remember
        Each agent draws only hypotheses that it has not yet held, in a small discrete space.
    """

    name: ClassVar[str] = "stochastic-diffusion"
    problems: ClassVar[tuple[type[Problem], ...]] = (Hypotheses,)

    recruitment: str = "passive"
    priority: str = "passive"
    context: str | None = None
    halting: str = "strong"
    minimum: float | None = None
    stable: int = 16
    tolerance: float | None = None
    coverage: float | None = None
    tests: int = 1
    passes: int | None = None
    window: int | None = None
    scouts: int | None = None
    jitter: float | None = None
    prior: Sequence[Any] | None = None
    remember: bool = False

    def __post_init__(self) -> None:
        one_of("recruitment", self.recruitment, ("passive", "active", "dual"))
        one_of("priority", self.priority, ("passive", "active"))
        one_of("context", self.context or "none", CONTEXTS)
        one_of("halting", self.halting, ("strong", "weak", "none"))
        self._settle(
            minimum=real("minimum", self.minimum, most=1),
            stable=whole("stable", self.stable, least=1, most=2**16),
            tolerance=real("tolerance", self.tolerance, most=1),
            coverage=real("coverage", self.coverage, most=1e9),
            tests=whole("tests", self.tests, least=1, most=2**16),
            passes=whole("passes", self.passes, least=1, most=self.tests),
            window=whole("window", self.window, least=1),
            scouts=whole("scouts", self.scouts, least=1, most=MOST_SCOUTS),
            jitter=real("jitter", self.jitter, most=1000),
        )
        if self.prior is not None:
            weights = as_numbers(self.prior, "prior").astype(np.float64)
            if not (weights.ndim and weights.size and 0 <= weights.min() <= weights.max() < np.inf):
                raise ValueError("the prior must be an array of finite weights, none negative")
            if not weights.any():
                raise ValueError("the prior's weights are all 0")
            self._settle(prior=_nested(weights))
        if (self.prior is not None) + self.remember + ((self.scouts or 1) > 1) > 1:
            raise ValueError("prior, remember and scouts each say how to draw; give only one")

    @property
    def keeps_best(self) -> bool:
        return False  # A given swarm is far too many solutions to score.

    def start(self, problem: Problem, run: Run) -> Search:
        assert isinstance(problem, Hypotheses)
        evidence = evidence_for(problem, run.backend, self.window)
        remembered = int(evidence.places) * self.remember
        if self.remember and (problem.bounds is not None or remembered > MOST_REMEMBERED):
            raise ValueError(f"remember needs a discrete space of up to {MOST_REMEMBERED:,}")
        if (self.scouts or 1) > 1 and evidence.scout_work is None:
            raise ValueError("only sequences and images have scouts")
        scouting = evidence.scout_work and self.prior is None and not self.remember
        scouting = scouting and self.scouts != 1
        wanted = max(
            evidence.agents, run.backend.team_slots(None) * LANES * 16 * (run.backend.lanes > 1)
        )
        if not scouting:
            wanted = int(min(max(wanted, evidence.places / 100), MOST_DEFAULT_AGENTS))
        population = fit(run, wanted, 16 * len(evidence.low) + 10 + remembered)
        if population >= 2**30:
            raise ValueError(f"a swarm must have fewer than {2**30:,} agents")
        resolved = replace(
            self,
            context=self.context or ("sensitive" if evidence.scout_work else "none"),
            tolerance=min(0.02 + 4 / math.sqrt(population), 1)
            if self.tolerance is None
            else self.tolerance,
            jitter=evidence.jitter if self.jitter is None else self.jitter,
            passes=self.passes or self.tests,
            scouts=self.scouts or (_scouts(evidence, population) if scouting else 1),
        )
        return Diffusion(resolved, evidence, population, run, remembered)


def _scouts(evidence: Evidence, population: int) -> int:
    wanted = min(evidence.places / STEPS_A_PASS, MOST_STEP_WORK / (evidence.scout_work or 1))
    return min(math.ceil(wanted / population / LANES) * LANES, MOST_SCOUTS)


def _nested(array: np.ndarray) -> tuple[Any, ...]:
    return tuple(array.tolist() if array.ndim == 1 else map(_nested, array))
