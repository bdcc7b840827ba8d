"""Spins laid out a replica to a team: for dense models, few replicas, or moves other than
sweeps."""

from typing import Any

import numpy as np

from cuda_kernels import spin_moves, spin_rows
from cuda_kernels.chains import anneal_chains
from cuda_kernels.members import Members, Sweeps
from cuda_kernels.primitives import LANES
from cuda_kernels.spin_rows import PARTNERS, Matrix
from gpuheur.backends import Backend, DeviceArray, link
from gpuheur.backends.base import MOST_WARPS

from .base import Breeding
from .integers import narrowest
from .spin_layout import SpinLayout
from .spin_model import SpinModel
from .spin_probe import Probe

FLIPS = 0.15
"""The usual share of proposals that are accepted, over a schedule."""
MOST_DENSE_BYTES = 2**30
SPLICES = {"piece": spin_moves.plan_piece, "segment": spin_moves.plan_segment}


def _types(model: SpinModel) -> tuple[np.dtype, np.dtype]:
    """For the weights and the fields. Few pairs arise, so few kernels need compiling."""
    fields = np.dtype(narrowest(max(model.widest_field, model.heaviest, 2**8)))
    least = {2: 0, 4: 2**8, 8: 2**32}[fields.itemsize]
    return np.dtype(narrowest(max(model.heaviest, least))), fields


def _flip_work(model: SpinModel) -> tuple[float, bool]:
    """The nanoseconds of a flip, and whether that is with a dense row."""
    size, (weights, fields) = len(model.biases), _types(model)
    sparse, dense = 0.8 * len(model.weights) / size, 0.015 * size * fields.itemsize
    use_dense = dense < sparse and size * size * weights.itemsize <= MOST_DENSE_BYTES
    return 20 + (dense if use_dense else sparse), use_dense


def row_work(model: SpinModel) -> float:
    return 30 + len(model.biases) * (0.3 + FLIPS * _flip_work(model)[0])


class SpinRows(SpinLayout):
    def __init__(
        self, model: SpinModel, probe: Probe, backend: Backend, exchanges: bool, at_random: bool
    ) -> None:
        super().__init__(model, probe, backend)
        self.exchanges, self.at_random = exchanges, at_random
        size, (narrow, wide) = self.size, _types(model)
        self.width = -(-size // LANES) * LANES
        flip_work, use_dense = _flip_work(model)
        weights, biases = model.weights.astype(narrow), np.zeros(self.width, wide)
        biases[:size] = model.biases
        dense = np.zeros((size * use_dense, self.width), narrow)
        if use_dense:
            cells = np.repeat(np.arange(size, dtype=np.uint32) * self.width, model.degrees)
            dense.ravel()[cells + model.neighbours] = weights
        free = np.flatnonzero(model.field_bounds == 0).astype(np.uint32)
        arrays = model.starts, model.neighbours, weights, dense, biases, free
        self.problem = Matrix(*map(backend.upload, arrays), exchanges)  # type: ignore[call-arg]

        self.enough_sweeps = 1000 + 6 * size  # Rows are few, so restarts count for more.
        self.member_bytes = 3 * self.width * wide.itemsize
        self.sweep_work = row_work(model) + size * (
            8 * at_random + exchanges * PARTNERS * (2 + flip_work / 10)
        )
        shared_out = self.width // LANES if use_dense else len(weights) // (size * LANES)
        self.team_warps = None if at_random else min(max(shared_out // 8, 1), MOST_WARPS)

    def populate(self, count: int, seed: int, initial: np.ndarray | None) -> Members:
        shape, kind = (count, 2 * self.width), self.problem.biases.dtype
        if initial is None:
            states = self.backend.zeros(shape, kind)
        else:
            rows = np.zeros((len(initial), 2 * self.width), kind)
            rows[:, : self.size] -= initial > 0
            states = self.backend.upload(np.resize(rows, shape))
        members = self._members(count, states, (count, self.width))
        arguments = self.problem, members, seed, initial is None
        self.backend.set_up(
            link(spin_rows.start_rows), count, *arguments, warps=self.team_warps or 1
        )
        return members

    def anneal(self, members: Members, sweeps: Sweeps) -> None:
        kernel = link(spin_rows.anneal_rows)
        if self.at_random:
            moves = {"propose": spin_moves.propose, "apply": spin_rows.flip}
            kernel = link(anneal_chains, size=spin_rows.size, **moves)
        teams = len(members.states)
        self.backend.launch(kernel, teams, self.problem, members, sweeps, warps=self.team_warps)

    def solutions(self, states: DeviceArray, chosen: np.ndarray) -> np.ndarray:
        return self.model.decode(self._rows(states, chosen)[:, : self.size])

    def breeding(self, splice: str | None, local_search: bool) -> Breeding:
        if (splice := splice or "piece") not in SPLICES:
            raise ValueError(f"on spins, splice must be {' or '.join(SPLICES)}, not {splice!r}")
        operations: dict[str, Any] = {
            "size": spin_rows.size,
            "plan_mutation": spin_moves.plan_flip,
            "plan_splice": SPLICES[splice],
            "adopt_mutation": spin_moves.adopt,
            "adopt_splice": spin_moves.adopt,
        }
        # A splice may walk the whole matrix, so keep its share of the time small.
        splices = 3 / (60 + len(self.model.weights))
        work = 8 + self.sweep_work / self.size
        return Breeding(operations, (2, 1 + 2 * self.size), work, splices, 25, self.enough_sweeps)
