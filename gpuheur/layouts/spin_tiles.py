"""Spins laid out for sweeps by colour class, 32 replicas at a time."""

from collections.abc import Callable

import numpy as np

from cuda_kernels.graphs import colour_greedily
from cuda_kernels.members import Members, Sweeps
from cuda_kernels.primitives import LANES
from cuda_kernels.spin_splice import Pieces, splice_tiles
from cuda_kernels.spin_tiles import Graph, anneal_tiles, start_tiles
from gpuheur.backends import Backend, DeviceArray, link
from gpuheur.backends.base import MOST_WARPS

from .integers import narrowest
from .noise import noise_table
from .spin_layout import SpinLayout
from .spin_model import SpinModel
from .spin_probe import Probe

SHORTEST_RUN = 16
"""A narrow type pays while this many weights can be summed in it before widening."""


def _narrow(model: SpinModel) -> np.dtype:
    needed = min(model.widest_field, model.heaviest * SHORTEST_RUN)
    return np.dtype(narrowest(max(needed, model.heaviest)))


def tile_work(model: SpinModel) -> float:
    return 50 + 8 * len(model.biases) + len(model.weights) * (0.25 + 0.25 * _narrow(model).itemsize)


class SpinTiles(SpinLayout):
    team_members = LANES

    def __init__(self, model: SpinModel, probe: Probe, backend: Backend) -> None:
        super().__init__(model, probe, backend)
        order, colours = _colour_classes(model, backend)
        self.order, self.rank = order, np.empty(self.size, np.uint32)
        self.rank[order] = np.arange(self.size, dtype=np.uint32)
        backend.clock.check()

        bounds, narrow, degrees = model.field_bounds[order], _narrow(model), model.degrees[order]
        starts = np.concatenate([[0], np.cumsum(degrees)])
        edges = np.repeat(model.starts[order] - starts[:-1], degrees) + np.arange(starts[-1])
        backend.clock.check()
        self.problem = Graph(
            starts=backend.upload(starts.astype(np.uint32)),
            neighbours=backend.upload((self.rank * LANES)[model.neighbours[edges]]),
            weights=backend.upload(model.weights.astype(narrow)[edges]),
            biases=backend.upload(
                model.biases[order].astype(
                    narrowest(max(bounds.max(), np.iinfo(narrow).max, 2**16))
                )
            ),
            tally=backend.zeros(
                1, narrowest(max(self.cost_range, 2**16) if narrow.itemsize < 4 else 2**32)
            ),
            hubs=backend.upload((bounds > np.iinfo(narrow).max).astype(np.uint8)),
            safe_run=min(np.iinfo(narrow).max // model.heaviest, 2**30),
            colours=backend.upload(colours),
        )
        self.member_bytes = 2 * self.size
        self.splice_bytes = (5 + self.problem.tally.itemsize) * self.size
        self.sweep_work = tile_work(model)
        self.team_warps = min(max(int(colours[-1]) // (4 * len(colours)), 1), MOST_WARPS)

    def populate(self, count: int, seed: int, initial: np.ndarray | None) -> Members:
        shape = self.teams(count), self.size * LANES
        if initial is None:
            states = self.backend.zeros(shape, np.int8)
        else:
            masks = -(initial[:, self.order] > 0).astype(np.int8)
            tiles = np.resize(masks, (shape[0], LANES, self.size)).transpose(0, 2, 1)
            states = self.backend.upload(tiles.reshape(shape))
        members = self._members(count, states, shape)
        arguments = self.problem, members, seed, self.backend.upload(noise_table()), initial is None
        self.backend.set_up(link(start_tiles), shape[0], *arguments, warps=self.team_warps)
        return members

    def anneal(self, members: Members, sweeps: Sweeps) -> None:
        self._launch(anneal_tiles, members, sweeps)

    def splicer(self, members: Members) -> Callable[[DeviceArray, np.ndarray, int], None]:
        """A function that gives each member the better pieces of its donor, among some states."""
        kinds = np.int8, np.int32, self.problem.tally.dtype
        pieces = Pieces(*(self.backend.zeros(members.states.shape, kind) for kind in kinds))
        mirror = not self.model.middle_fields.any()

        def splice(states: DeviceArray, donors: np.ndarray, step: int) -> None:
            self.gather(states, donors, pieces.donors)
            self._launch(splice_tiles, members, pieces, mirror, step)

        return splice

    def _launch(self, kernel: Callable[..., None], members: Members, *arguments: object) -> None:
        teams, warps = len(members.states), self.team_warps
        self.backend.launch(link(kernel), teams, self.problem, members, *arguments, warps=warps)

    def solutions(self, states: DeviceArray, chosen: np.ndarray) -> np.ndarray:
        teams, slots = np.unique(chosen // LANES, return_inverse=True)
        tiles = self._rows(states, teams).reshape(len(teams), -1, LANES)
        return self.model.decode(tiles[slots, :, chosen % LANES][:, self.rank])


def _colour_classes(model: SpinModel, backend: Backend) -> tuple[np.ndarray, np.ndarray]:
    """The variables by colour, and where each colour starts. Free variables come last.

    Within a colour they go by degree, so that a CPU predicts the length of each row.
    """
    degrees = model.degrees
    by_degree = np.argsort(-degrees.astype(narrowest(degrees.max())), kind="stable")
    bound = by_degree[model.field_bounds[by_degree] > 0]
    colours, scratch = np.zeros(len(degrees), np.int32), np.zeros(degrees.max() + 3, np.int64)
    graph = model.starts, model.neighbours
    backend.host.launch(link(colour_greedily), 1, *graph, bound, colours, scratch)
    sizes = np.bincount(colours)
    colours[colours == 0] = len(sizes)
    order = by_degree[np.argsort(colours.astype(narrowest(len(sizes)))[by_degree], kind="stable")]
    return order, np.cumsum([0, *sizes[1:]]).astype(np.uint32)
