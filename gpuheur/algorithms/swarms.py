"""A stochastic diffusion search under way: its steps, its halting rules and its report."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cuda_kernels.diffusion import (
    ACTIVE,
    DRAWN,
    NOBODY,
    TEXTBOOK,
    Rules,
    Steps,
    Swarm,
    diffuse,
    textbook_rules,
)
from cuda_kernels.primitives import LANES
from gpuheur.layouts.hypotheses import Evidence
from gpuheur.result import Cluster

from .base import Run, Search, parts
from .census import MOST_RECORDS, SAMPLE, TEAM_WARPS, Census

if TYPE_CHECKING:
    from .stochastic_diffusion import StochasticDiffusion

CONTEXTS = ("none", "free", "sensitive")
COVERAGE, LEAST_CLUSTER = 8, 0.02
MOST_BOOST = 16
TEAM_WORK = 2e4
"""The fewest core-nanoseconds of a step that are worth a team."""
MOST_DEFAULT_WORK = 6e10
MOST_ACTIVITY = 1 << 16


class Diffusion(Search):
    algorithm: "StochasticDiffusion"
    on_device = parts("swarm", Swarm._fields)
    on_host = (
        *(
            "step",
            "drawn",
            "covered_at",
            "activity",
            "largest",
            "halt",
            "exploring",
            "rules.scouts",
        ),
        *parts(
            "census", ("centres", "sizes", "tried", "reached", "records", "scores", "record_step")
        ),
    )

    def __init__(
        self,
        settings: "StochasticDiffusion",
        evidence: Evidence,
        agents: int,
        run: Run,
        places: int,
    ) -> None:
        self.algorithm, self.evidence, self.population, self.run = settings, evidence, agents, run
        self.backend = backend = run.backend
        self.space = evidence.space(None if settings.prior is None else np.array(settings.prior))
        self.census, scouts = Census(evidence, self.space), settings.scouts or 1
        self.rules = Rules(
            passive=settings.recruitment != "active",
            recruiting=settings.recruitment != "passive",
            recruiters_first=settings.priority == "active",
            context=CONTEXTS.index(settings.context or "none"),
            tests=settings.tests,
            passes=settings.passes or 1,
            scouts=scouts,
            jitter=settings.jitter or 0.0,
            has_prior=settings.prior is not None,
            remembers=places > 0,
        )
        work = settings.tests * evidence.test_work + scouts * (evidence.scout_work or 0)
        self.tick_work = agents * work
        self.warps = None if scouts > 1 else TEAM_WARPS  # A scout needs many registers.
        teams = min(
            backend.team_slots(self.warps), int(self.tick_work * backend.lanes / TEAM_WORK) + 1
        )
        self.stretch = -(-agents // (teams * LANES)) * LANES
        self.teams = -(-agents // self.stretch)
        # Halting is judged at fixed steps, so that a run repeats.
        self.interval = min(max(settings.stable // 2, 1), 8) if settings.halting != "none" else 256
        self.step, self.drawn, self.covered_at = 0, 0, -1
        self.activity, self.largest = np.zeros(0), np.zeros(0)
        """Shares of the swarm: active at each step, and in the largest cluster at each census."""
        self.halt = ""
        with evidence.first_launch():
            self._begin(places)

    def _begin(self, places: int) -> None:
        backend, evidence, agents = self.backend, self.evidence, self.population
        given = None if self.run.initial is None else evidence.rows(self.run.initial)
        shape, settings = (2, agents, len(evidence.low)), self.algorithm
        for rows in [None] if given is None else [None, np.resize(given, shape[1:])]:
            self.swarm = Swarm(
                backend.zeros(shape, np.float64)
                if rows is None
                else backend.upload(np.stack([rows] * 2)),
                backend.zeros((2, agents), np.int8),
                backend.upload(np.full((2, agents * self.rules.recruiting), NOBODY, np.int32)),
                backend.zeros((agents, places), np.int8),
            )
            self.activity, self.drawn = np.zeros(0), 0
            self._launch(0, 1, rows is not None)
            if settings.minimum is None:  # The first swarm is random, which shows the background.
                weak, background = settings.halting == "weak", self.activity[0].item()
                least = background + 0.1 * (1 - background) if weak else LEAST_CLUSTER
                settings = replace(settings, minimum=least)
        if given is not None:
            firsts = np.sort(np.unique(given[:SAMPLE], axis=0, return_index=True)[1])
            self.census.score(given[firsts[: MOST_RECORDS // len(evidence.stages)]], 0)
        self._count(everyone=True)
        if settings.coverage is None:
            tracking = given is not None and self._verdict()
            settings = replace(settings, coverage=0 if tracking else COVERAGE)
        self.algorithm = settings
        self._judge()

    def steps_allowed(self) -> int | None:
        """By default, enough for the coverage even if few agents are left free to explore."""
        run, settings = self.run, self.algorithm
        if run.steps is not None or run.time_limit is not None:
            return run.steps
        passes = (settings.coverage or 0) * self.evidence.places / self.rules.scouts
        enough = min(30 * passes / self.population, MOST_DEFAULT_WORK / self.tick_work)
        return int(enough) + 20 * settings.stable + 200

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        last = first_tick + len(shares)
        while self.step < last and not self.halt:
            count = min(last - self.step, self.interval - self.step % self.interval)
            self._launch(self.step + 1, count)
            self.step += count
            if self.step % self.interval == 0 or (self.step == last and shares[-1] == 1):
                self._count()
                self._judge()
                self._share_out_scouting()

    def _share_out_scouting(self) -> None:
        if (scouts := self.algorithm.scouts or 1) > 1:
            boost = min(self.population // (self.exploring + 1), MOST_BOOST)
            self.rules = self.rules._replace(scouts=scouts * max(boost * (self.covered_at < 0), 1))

    def _launch(self, first: int, count: int, given: bool = False) -> None:
        tallies = self.backend.zeros((count, 2), np.int64)
        steps = Steps(self.run.seed, first, given, self.teams, self.stretch, tallies)
        arguments = self.evidence.problem, self.space, self.swarm, self.rules, steps
        plain = self.rules._replace(recruiters_first=False, jitter=0.0) == TEXTBOOK
        kernel = self.evidence.link(diffuse, **{"rules_in_force": textbook_rules} if plain else {})
        with self.evidence.faults_explained():
            self.backend.launch_waves(kernel, count, self.teams, *arguments, warps=self.warps)
        counts = self.backend.download(tallies)
        shares = counts[:, ACTIVE] / self.population
        self.activity = np.append(self.activity, shares)[-MOST_ACTIVITY:]
        self.exploring = int(counts[-1, DRAWN])
        self.drawn += int(counts[:, DRAWN].sum()) * self.rules.scouts

    def _count(self, everyone: bool = False) -> None:
        census, side = self.census, self.step & 1
        census.count(self.swarm.hypotheses[side], self.swarm.active[side], self.teams, self.stretch)
        self.largest = np.append(self.largest, census.sizes[:1].sum() / self.population)
        self.largest = self.largest[-MOST_ACTIVITY:]
        gathered = census.sizes >= min(4, self.population // 64)
        gathered[:1] = True
        census.score(census.centres[gathered], self.step)
        if everyone and not len(census.records):
            solutions = np.array([self.evidence.source.any_solution()])
            census.score(self.evidence.rows(solutions), 0)

    def _stable(self) -> bool:
        settings, weak = self.algorithm, self.algorithm.halting == "weak"
        needed = settings.stable if weak else (settings.stable - 1) // self.interval + 1
        needed += not weak and self.interval > 1  # Censuses at both ends of those steps.
        shares = (self.activity if weak else self.largest)[-needed:]
        enough = len(shares) == needed and shares.min() >= (settings.minimum or 0)
        return bool(enough and np.ptp(shares) <= (settings.tolerance or 0))

    def _judge(self) -> None:
        """After the coverage, wait for a late find to gather its cluster."""
        settings = self.algorithm
        if self.covered_at < 0 and self.drawn >= (settings.coverage or 0) * self.evidence.places:
            self.covered_at = self.step
        waited = self.step - self.covered_at + 1
        if settings.halting == "none" or self.covered_at < 0 or waited < settings.stable:
            return
        unlimited = self.run.steps is None and self.run.time_limit is None
        if self._stable() and self._verdict() is not False:
            self.halt = "converged"
        elif unlimited and waited > 2 * settings.stable:
            fading = self.largest[-1] < (settings.minimum or 0) or self._verdict() is False
            self.halt = "exhausted" if fading and settings.halting == "strong" else ""

    def _verdict(self) -> bool | None:
        source = self.evidence.source
        return source.verdict(source.evaluate(self.best(1)[0]))

    def halted(self) -> tuple[str, int] | None:
        return (self.halt, self.step) if self.halt else None

    def standing(self) -> tuple[float, int]:
        return -self.census.scores[0].item(), self.census.record_step

    def best(self, count: int) -> np.ndarray:
        return self.evidence.solutions(self.census.records[:count])

    def adopt(self, solutions: np.ndarray, tick: int) -> None:
        rows, side = self.evidence.rows(solutions[: self.population]), self.step & 1
        for array, given in zip(self.swarm, (rows, np.ones(len(rows), np.int8)), strict=False):
            self.backend.copy(array[side, : len(rows)], self.backend.upload(given))

    def details(self) -> dict[str, Any]:
        evidence, source, download = self.evidence, self.evidence.source, self.backend.download
        clusters = []
        for row, size in self.census.clusters(
            max(math.ceil(self.population * LEAST_CLUSTER / 4), 1)
        ):
            solution = source.check(evidence.solutions(row[None])[0])
            value = source.evaluate(solution)
            if source.verdict(value) is not False:
                clusters.append(Cluster(solution, size, value, source.labelled(solution)))
        rows = download(self.swarm.hypotheses[self.step & 1][:SAMPLE])
        rows = np.vstack([self.census.records[:1], rows[evidence.valid(rows)]])
        steady = self._stable()
        if self.algorithm.halting == "none":
            steady = self.largest[-1] >= (self.algorithm.minimum or 0)
        verdict = self._verdict()
        return {
            "found": bool(steady if verdict is None else verdict),
            "clusters": clusters,
            "activity": self.activity,
            "swarm": evidence.solutions(rows[: self.population]),
        }
