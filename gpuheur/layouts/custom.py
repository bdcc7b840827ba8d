"""A user's own state and moves on a device."""

from typing import Any

import numpy as np

from cuda_kernels import custom_moves
from cuda_kernels.custom_moves import Audit, Rules, agrees, audit_moves, randoms
from cuda_kernels.members import Members, Sweeps
from cuda_kernels.thresholds import FLOAT_THRESHOLDS
from gpuheur.backends import Backend, DeviceArray, link
from gpuheur.backends.user_code import KernelError
from gpuheur.problems import Custom
from gpuheur.problems.objectives import call

from .base import Breeding, Needs
from .noise import noise_table
from .user_layout import UserLayout, on_device

CHECKS, SAMPLES = 200, 2000
ROW_BYTES = 128


def _no_splice(
    rules: Rules, state: Any, kin: Any, donor: int, plan: Any, key: Any, allowed: Any
) -> float:
    return np.inf


class CustomStates(UserLayout):
    def __init__(self, problem: Custom, backend: Backend, needs: Needs) -> None:
        super().__init__(backend)
        self.source, self.size = problem, problem.size
        self.width = (
            -(-self.size * problem.dtype.itemsize // ROW_BYTES)
            * ROW_BYTES
            // problem.dtype.itemsize
        )
        self.member_bytes = 2 * self.width * problem.dtype.itemsize
        self.operations = {
            name: getattr(custom_moves, name) for name in ("size", "propose", "apply")
        }
        for name, function in problem.functions.items():
            self.operations[f"user_{name}"] = self.bind(
                function, problem.data, 1 if name == "cost" else 2
            )
        sign = -1.0 if problem.maximize else 1.0
        self.problem = Rules(on_device(problem.data, backend.host), sign, self.size)
        self._changes, seconds = self._audit()
        if backend is not backend.host:
            self.problem = self.problem._replace(data=on_device(problem.data, backend))
            with self.on_this_device():
                self._try_move()
        # Only a run against the clock may depend on a timing.
        self.sweep_work = self.size * (1e9 * seconds if needs.clocked else 30.0 + self.size)
        self.enough_sweeps = 1000 + 8 * self.size**2

    def _try_move(self) -> None:
        members = self.populate(1, 0, None)
        noise, cold = self.backend.upload(noise_table()), self.backend.zeros(1, np.float64)
        self.anneal(members, Sweeps(0, 0, cold, noise, False))

    def _audit(self) -> tuple[np.ndarray, float]:
        """Check random moves against the full cost. Return sampled changes, and a move's time."""
        source, host = self.source, self.backend.host
        before = np.zeros(self.size, source.dtype)
        audit = Audit(before, np.zeros(1, np.uint64), np.zeros(3), np.zeros(SAMPLES))
        state, kernel = (
            source.any_solution().astype(source.dtype),
            link(audit_moves, **self.operations),
        )
        if not np.isfinite(source.evaluate(state)):
            raise ValueError("the initial state's cost is not finite")
        try:
            host.launch(kernel, 1, self.problem, state, audit, CHECKS)
        except KernelError:
            self._replay(audit)
            raise
        start, change, after = (self.problem.sign * audit.costs).tolist()
        if not agrees(start, change, after):
            raise ValueError(
                f"delta disagrees with cost: for the move {self._replay(audit)!r} from the state "
                f"{audit.before}, delta gives {change:.12g}, "
                f"but cost changes by {after - start:.12g}"
            )
        changes, began = audit.changes[np.isfinite(audit.changes)], host.clock.seconds
        host.launch(kernel, 1, self.problem, state, audit, 0)
        moves = SAMPLES + custom_moves.QUENCH_SWEEPS * self.size
        return changes, (host.clock.seconds - began) / moves

    def _replay(self, audit: Audit) -> Any:
        """Make the audit's latest move in Python, so that any exception has its traceback."""
        functions, data, state = self.source.functions, self.source.data, audit.before.copy()
        with np.errstate(over="ignore"):
            move = call(functions["propose"], data, state, randoms(audit.key[0]))
        for name in ("delta", "apply"):
            call(functions[name], data, state, move)
        call(functions["cost"], data, state)
        return move

    def populate(self, count: int, seed: int, initial: np.ndarray | None) -> Members:
        rows = np.zeros((count, self.width), self.source.dtype)
        starts = self.source.starts(count, seed) if initial is None else initial
        rows[:, : self.size] = np.resize(starts, (count, self.size))
        members = self._members(count, self.backend.upload(rows), (count, self.width))
        self.each(custom_moves.start_states, members)
        return members

    def solutions(self, states: DeviceArray, chosen: np.ndarray) -> np.ndarray:
        return self._rows(states, chosen)[:, : self.size]

    def sample_changes(self) -> np.ndarray:
        return self._changes

    def breeding(self, splice: str | None, local_search: bool) -> Breeding:
        if splice is not None:
            raise ValueError("a Custom problem has no splice")
        operations = self.operations | FLOAT_THRESHOLDS
        operations |= {"plan_mutation": custom_moves.plan_mutation, "plan_splice": _no_splice}
        operations |= dict.fromkeys(("adopt_mutation", "adopt_splice"), custom_moves.adopt_mutation)
        return Breeding(operations, (2, 2), self.sweep_work / self.size, 0, 25, self.enough_sweeps)
