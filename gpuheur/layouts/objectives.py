"""Users' objectives on a device: compiled into the kernels, or else called between launches."""

import logging
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cuda_kernels import discrete_moves as discrete
from cuda_kernels import real_moves as reals
from cuda_kernels import trials
from cuda_kernels.members import Members, Sweeps
from cuda_kernels.thresholds import FLOAT_THRESHOLDS
from cuda_kernels.trials import NOTES, TRIAL_VALUE, TRIAL_VIOLATION, VALUE, VIOLATION, Space
from gpuheur.backends import Backend, DeviceArray, Kernel
from gpuheur.backends.user_code import CompileError, KernelError
from gpuheur.problems import Bitstring, Continuous, Objective, Permutation
from gpuheur.problems.objectives import MUTATIONS, call

from .base import Breeding, Needs
from .noise import noise_table
from .polish import polish
from .user_layout import UserLayout, on_device

log = logging.getLogger("gpuheur")

PILOT = 8
PILOT_SAMPLES = 24
PILOT_WORK, TICK_WORK = 750_000, 40_000
"""The most trials, times the variables, in the pilot's descent and in a tick."""
MOVES: dict[type, tuple[Callable[..., Any], ...]] = {
    Continuous: (reals.as_reals, reals.draw_reals, reals.mutate_reals, reals.splice_reals),
    Bitstring: (
        discrete.as_integers,
        discrete.draw_bits,
        discrete.mutate_bits,
        discrete.splice_bits,
    ),
    Permutation: (
        discrete.as_integers,
        discrete.draw_order,
        discrete.mutate_order,
        discrete.splice_order,
    ),
}


def _nothing(space: Space, x: np.ndarray, notes: np.ndarray) -> None:
    pass


def _no_violation(x: np.ndarray, data: Any) -> float:
    return 0.0


def _plus(others: Callable[..., float], constraint: Callable[..., Any]) -> Callable[..., float]:
    def total(x: np.ndarray, data: Any) -> float:
        amount = float(constraint(x, data))
        return others(x, data) + (0.0 if amount <= 0 else amount)  # NaN stays NaN.

    return total


class Trials(UserLayout):
    def __init__(self, problem: Objective, backend: Backend, needs: Needs) -> None:
        super().__init__(backend)
        self.source, self.size = problem, problem.size
        self.ticks_per_sweep = min(-(-(self.size**2) // TICK_WORK), self.size)
        self.kind: Any = np.float64 if isinstance(problem, Continuous) else np.int64
        self.width = -(-(3 * self.size + NOTES) // 16) * 16
        self.member_bytes = 8 * (self.width + self.size)
        moves = next(moves for kind, moves in MOVES.items() if isinstance(problem, kind))
        self.operations = dict(
            zip(("as_solution", "draw_start", "mutate", "splice"), moves, strict=True)
        )
        for name in ("size", "propose", "recall", "apply", "cost_after"):
            self.operations[name] = getattr(trials, name)
        annealing = not (needs.single_moves or needs.equilibrium)
        self.soft = annealing and bool(problem.constraints) and self.kind is np.int64
        self.polishes = isinstance(problem, Continuous) and problem.polish
        problem.violation(problem.any_solution())  # A plain mistake gets Python's own traceback.
        self.called = bool(problem.vectorized) or not self._compiles()
        if self.called:
            self.operations["measure"] = _nothing
            self.ticks_per_sweep = self.size
            self.problem = self._space(None)
        self._estimate(needs)

    def _compiles(self) -> bool:
        """Link the user's functions in if they compile for the CPU, and then require the device."""
        source, host = self.source, self.backend.host
        if self.backend is not host and Trials(source, host, Needs()).called:
            return False
        try:
            violation = _no_violation
            for constraint in source.constraints:
                violation = _plus(violation, self.bind(constraint, source.data, 1))
            objective = self.bind(source.objective, source.data, 1)
            self.operations |= {"objective": objective, "violation": violation}
            self.operations["measure"], self.problem = trials.call_user, self._space(source.data)
            with self.on_this_device():
                members = self.populate(1, 0, None)
            self._require_unchanged(self.solutions(members.states, np.zeros(1, np.int64))[0])
        except CompileError as error:
            log.warning("Calling the objective from Python, which is slow: %s", error)
            return False
        return True

    def _require_unchanged(self, x: np.ndarray) -> None:
        """Compiled functions get the solution itself, where called ones get a copy."""
        for function in (self.source.objective, *self.source.constraints):
            for start in (x, self.source.any_solution()):
                call(function, self.source.data, given := start.copy())
                if not np.array_equal(given, start):
                    raise CompileError("it writes to x")

    def _space(self, data: Any) -> Space:
        source, size, backend = self.source, self.size, self.backend
        low, high, whole, mutation, exponent = np.zeros(size), np.ones(size), np.ones(size), 0, 0.0
        if isinstance(source, Continuous):
            low, high, whole = source.low, source.high, source.whole
            mutation, exponent = MUTATIONS.index(source.mutation), source.exponent
        free = np.flatnonzero(low < high) if (low < high).any() else np.zeros(1, np.int64)
        return Space(
            data=on_device(data, backend),
            sign=-1.0 if source.maximize else 1.0,
            asking=False,
            proposals=-(-size // self.ticks_per_sweep),
            softness=self.soft * 0.25 / size,
            low=backend.upload(low),
            high=backend.upload(high),
            whole=backend.upload(whole.astype(np.uint8)),
            free=backend.upload(free),
            mutation=mutation,
            exponent=exponent,
            share=0.0,
            pace=0.0,
        )

    def _estimate(self, needs: Needs) -> None:
        """Only a run against the clock may depend on a timing."""
        source, size, clock = self.source, self.size, self.backend.clock
        self.trial_work = 50.0 + 15 * size
        if self.called:
            self.trial_work += 2000 if source.vectorized else 15_000
        if needs.clocked:
            count = PILOT if self.called else 32 * PILOT
            self.populate(1, 0, None)
            start = clock.seconds
            self.populate(count, 0, None)
            measured = 1e9 * (clock.seconds - start - 3e-4) / count
            self.trial_work = max(self.trial_work, measured / (count if source.vectorized else 1))
        self.sweep_work, self.enough_sweeps = self.trial_work * size, 2000 + 100 * size
        if self.kind is np.float64:
            self.freezing = 1e-4
        if not source.constraints:
            counts = {Bitstring: size * math.log(2), Permutation: math.lgamma(size + 1)}
            self.log_states = next(
                (n for kind, n in counts.items() if isinstance(source, kind)), 0.0
            )
            self.countable = self.kind is np.int64

    def pace(self, steps: int | None) -> None:
        clock = self.backend.clock
        by_steps = {"share": 0.0, "pace": 1 / max((steps or 0) * self.size, 1)}
        self.problem = self.problem._replace(
            **(by_steps if steps else {"share": clock.seconds / clock.limit})
        )

    def launch(self, kernel: Kernel, teams: int, members: Members, *arguments: Any) -> None:
        if self.called:
            self.backend.launch(
                kernel, teams, self.problem._replace(asking=True), members, *arguments
            )
            with self.backend.current():
                self._answer(members.states)
        try:
            self.backend.launch(kernel, teams, self.problem, members, *arguments)
        except KernelError:
            for x in self._trials(members.states):  # Raises the exception, with its traceback.
                self.source.violation(x)
            raise

    def _trials(self, states: DeviceArray) -> np.ndarray:
        return self.backend.download(states[:, self.size : 2 * self.size]).view(self.kind).copy()

    def _answer(self, states: DeviceArray) -> None:
        source, at = self.source, 3 * self.size
        if source.vectorized == "cupy":
            batch, store = states[:, self.size : 2 * self.size].copy().view(self.kind), lambda v: v
        else:
            batch, store = self._trials(states), self.backend.upload
        values = self._values(source.objective, batch)
        if values.shape != (len(batch),):
            raise ValueError(f"the objective gave shape {values.shape} for {len(batch)} solutions")
        broken = abs(values != values) * 0.0
        for constraint in source.constraints:
            broken += (
                self._values(constraint, batch).reshape(len(batch), -1).clip(0, None).sum(axis=1)
            )
        states[:, at + TRIAL_VALUE], states[:, at + TRIAL_VIOLATION] = store(values), store(broken)

    def _values(self, function: Callable[..., Any], batch: Any) -> Any:
        data = self.source.data
        if self.source.vectorized:
            values = call(function, data, batch.copy())
            return values if hasattr(values, "shape") else np.array(values)
        values = []
        for x in batch.copy():
            self.backend.clock.check()
            values.append(call(function, data, x))
        array = np.array(values, np.float64)
        return array[:, 0] if array.shape[1:] == (1,) else array

    def populate(self, count: int, seed: int, initial: np.ndarray | None) -> Members:
        rows = np.zeros((count, self.width))
        if initial is not None:
            rows.view(self.kind)[:, : self.size] = np.resize(initial, (count, self.size))
        members = self._members(count, self.backend.upload(rows), (count, self.size))
        self.each(trials.start_trials, members, seed, initial is None)
        return members

    def solutions(self, states: DeviceArray, chosen: np.ndarray) -> np.ndarray:
        return self._rows(states, chosen).view(self.kind)[:, : self.size]

    def polished(self, solution: np.ndarray) -> np.ndarray:
        def measure(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            states = self.backend.download(self.populate(len(rows), 0, rows).states)
            notes = states[:, 3 * self.size :].T
            return np.where(notes[VIOLATION] < trials.WORST, notes[VALUE], np.nan), notes[
                trials.COST
            ]

        assert isinstance(self.source, Continuous)
        return polish(
            self.source, solution, measure, 100 if self.called else 1000, self.backend.clock
        )

    def sample_changes(self) -> np.ndarray:
        """The size of each trial's change in value, from a few members after a short descent."""
        pilot, backend, changes = self.populate(PILOT, 0, None), self.backend, []
        noise, cold = backend.upload(noise_table()), backend.zeros(1, np.float64)
        descent = min(3 * self.ticks_per_sweep, PILOT_WORK // (self.size * self.problem.proposals))
        for tick in range(-descent, PILOT_SAMPLES):
            backend.clock.check()
            self.anneal(pilot, Sweeps(0, tick % 2**32, cold, noise, False))
            notes = backend.download(pilot.states)[:, 3 * self.size :]
            defined = np.maximum(notes[:, VIOLATION], notes[:, TRIAL_VIOLATION]) < trials.WORST
            changes += [abs(notes[:, TRIAL_VALUE] - notes[:, VALUE])[defined]] * (tick >= 0)
        return np.concatenate(changes)

    def breeding(self, splice: str | None, local_search: bool) -> Breeding:
        if splice not in (None, "segment"):
            raise ValueError(f"on an objective, splice must be segment, not {splice!r}")
        moves: dict[str, Any] = {
            "plan_mutation": trials.plan_mutation,
            "plan_splice": trials.plan_splice,
        }
        operations = self.operations | FLOAT_THRESHOLDS | moves
        operations |= {"adopt_mutation": trials.apply, "adopt_splice": trials.apply}
        breeding = Breeding(
            operations, (1, self.size), self.trial_work, 0.1, 25, self.enough_sweeps
        )
        if self.kind is np.int64:
            return breeding
        members = min(24 + 5 * self.size // 4, 128)
        return breeding._replace(splices=0.88, heat=math.inf, enough_steps=10_000, members=members)
