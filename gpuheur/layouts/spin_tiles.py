"""Spins laid out for sweeps by colour class, 32 replicas at a time."""

from collections.abc import Callable

import numpy as np

from cuda_kernels.colouring import colour_greedily
from cuda_kernels.members import Members, Sweeps
from cuda_kernels.primitives import LANES
from cuda_kernels.spin_tiles import Graph, anneal_tiles, start_tiles
from gpuheur.backends import Backend, DeviceArray, link
from gpuheur.backends.base import MOST_WARPS

from .base import Layout
from .integers import narrowest
from .noise import noise_table
from .spin_model import SpinModel

SHORTEST_RUN = 16
"""A narrow type pays while this many weights can be summed in it before widening."""
PILOT_SWEEPS = 5


class SpinTiles(Layout):
    team_members = LANES
    melting, freezing = 0.25, 0.125

    def __init__(self, model: SpinModel, backend: Backend) -> None:
        self.model, self.backend, self.unit = model, backend, model.unit
        backend.clock.check()
        self.order, colours = _colour_classes(model, backend)
        self.rank = np.empty_like(self.order)
        self.rank[self.order] = np.arange(len(self.order), dtype=np.uint32)
        backend.clock.check()

        bounds = model.field_bounds()[self.order]
        heaviest = max(int(np.abs(model.couplings.data).max(initial=0)), 1)
        narrow = narrowest(min(bounds.max(), heaviest * SHORTEST_RUN))
        wide = narrowest(max(bounds.sum(), 2**16))
        matrix = model.couplings
        matrix = type(matrix)(
            (matrix.data.astype(narrow), matrix.indices, matrix.indptr), matrix.shape
        )
        rows = matrix[self.order]
        backend.clock.check()
        self.graph = Graph(
            starts=backend.upload(rows.indptr.astype(np.uint32)),
            neighbours=backend.upload((self.rank * LANES)[rows.indices]),
            weights=backend.upload(rows.data),
            biases=backend.upload(model.biases[self.order].astype(wide)),
            hubs=backend.upload((bounds > np.iinfo(narrow).max).astype(np.uint8)),
            safe_run=min(np.iinfo(narrow).max // heaviest, 2**31),
            colours=backend.upload(colours),
        )
        self.noise = backend.upload(noise_table())

        size = len(self.order)
        self.member_bytes = 2 * size
        self.sweep_work = 50 + 8 * size + 0.5 * rows.nnz * rows.data.itemsize
        self.enough_sweeps = 50 * size
        self.team_warps = int(np.clip(colours[-1] // (4 * len(colours)), 1, MOST_WARPS))

    def populate(self, count: int, seed: int, initial: np.ndarray | None) -> Members:
        shape = self.teams(count), len(self.order) * LANES
        if initial is None:
            states = self.backend.zeros(shape, np.int8)
        else:
            masks = -(initial[:, self.order] > 0).astype(np.int8)
            tiles = np.resize(masks, (shape[0], LANES, len(self.order))).transpose(0, 2, 1)
            states = self.backend.upload(tiles.reshape(shape))
        members = self._members(count, states, shape)
        self._launch(start_tiles, members, seed, self.noise, initial is None)
        return members

    def anneal(self, members: Members, sweeps: Sweeps) -> None:
        self._launch(anneal_tiles, members, sweeps)

    def _launch(self, kernel: Callable[..., None], members: Members, *arguments: object) -> None:
        teams, warps = len(members.states), self.team_warps
        self.backend.launch(link(kernel), teams, self.graph, members, *arguments, warps=warps)

    def solutions(self, states: DeviceArray, chosen: np.ndarray) -> np.ndarray:
        teams, slots = np.unique(chosen // LANES, return_inverse=True)
        tiles = self._rows(states, teams).reshape(len(teams), -1, LANES)
        low, high = self.model.domain
        return np.where(tiles[slots, :, chosen % LANES][:, self.rank], high, low)

    def sample_changes(self) -> np.ndarray:
        """Every flip from a few replicas that were quenched to near a local minimum."""
        pilot, cold = self.populate(LANES, 0, None), self.backend.zeros(1, np.float32)
        for step in range(PILOT_SWEEPS):
            self.backend.clock.check()
            self.anneal(pilot, Sweeps(0, step, cold, self.noise, False))
        replicas = np.arange(np.clip(4000 // len(self.order), 1, LANES))
        return self.model.flip_costs(self.solutions(pilot.states, replicas)).ravel()


def _colour_classes(model: SpinModel, backend: Backend) -> tuple[np.ndarray, np.ndarray]:
    """The variables by colour, and where each colour starts. Free variables come last.

    Within a colour they go by degree, so that a CPU predicts the length of each row.
    """
    starts, neighbours = model.couplings.indptr, model.couplings.indices
    degrees = np.diff(starts)
    by_degree = np.argsort(-degrees.astype(narrowest(degrees.max())), kind="stable")
    bound = by_degree[((degrees > 0) | (model.biases != 0))[by_degree]]
    colours, scratch = np.zeros(len(degrees), np.int32), np.zeros(degrees.max() + 3, np.int64)
    graph = starts.astype(np.int64), neighbours.astype(np.int32, copy=False)
    backend.host.launch(link(colour_greedily), 1, *graph, bound, colours, scratch)
    sizes = np.bincount(colours)
    colours[colours == 0] = len(sizes)
    order = by_degree[np.argsort(colours.astype(narrowest(len(sizes)))[by_degree], kind="stable")]
    return order.astype(np.uint32), np.cumsum([0, *sizes[1:]]).astype(np.uint32)
