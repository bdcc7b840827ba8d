"""Each kind of pattern search on a device, with the operations that the swarm's kernels link."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import ModuleType
from typing import Any

import numpy as np

from cuda_kernels import poses, sequences, user_tests
from cuda_kernels.clusters import score_centres
from cuda_kernels.hypotheses import Space, continuous, discrete
from cuda_kernels.primitives import LANES, inlined
from gpuheur.backends import Backend, Kernel, link
from gpuheur.backends.user_code import Freezer, KernelError
from gpuheur.problems import Hypotheses, HypothesisSearch, ImageSearch, SequenceSearch

from .user_layout import cpu_only_unless_it_compiles, on_device

CUT = 0.38
"""A window passes if its matches are this far from chance toward perfect."""


class Evidence:
    """A problem's partial tests on a device. Its hypotheses are rows of float64."""

    problem: Any
    """The named tuple that the kernels get."""
    places: float
    """Roughly how many hypotheses are worth telling apart."""
    agents, jitter = 2048, 1.0
    test_work: float
    scout_work: float | None = None
    """Core-nanoseconds for one hypothesis, if the problem has scouts."""
    stages: tuple[int, ...] = (0,)
    """The level at each stage of the climb from a cluster's centre."""

    def __init__(self, source: Hypotheses, backend: Backend, kernels: ModuleType) -> None:
        self.source, self.backend = source, backend
        names = ("partial_test", "parts", "merit", "scout")
        self.operations = {name: getattr(kernels, name) for name in names if hasattr(kernels, name)}
        self.operations["width"] = discrete if source.bounds is None else continuous
        bounds = np.array([(0.0, source.size)]) if source.bounds is None else source.bounds
        self.low, self.extent = bounds[:, 0], np.ptp(bounds, axis=1)
        self.radius = np.zeros(1) if source.bounds is None else source.radius
        self.period = np.zeros(len(bounds))

    def space(self, prior: np.ndarray | None = None) -> Space:
        """`prior` has an axis for each of the first coordinates."""
        cells, sums = np.ones(len(self.low), np.int64), np.zeros(0, np.int64)
        if prior is not None:
            if prior.ndim > len(cells):
                raise ValueError(f"the prior has {prior.ndim} axes, and a hypothesis {len(cells)}")
            cells[: prior.ndim] = prior.shape
            weights = prior.ravel("F") / prior.max()
            sums = np.ceil(weights * (2**52 / weights.sum())).astype(np.int64).cumsum()
        arrays = self.low, self.extent, self.radius, self.period, cells, sums
        return Space(*(self.backend.upload(array) for array in arrays))

    def link(self, kernel: Callable[..., None], **more: Any) -> Kernel:
        return link(kernel, **self.operations, **more)

    @contextmanager
    def faults_explained(self) -> Iterator[None]:
        try:
            yield
        except KernelError:
            raise ValueError(
                "the test raised an exception, or indexed past an array's end"
            ) from None

    def first_launch(self) -> AbstractContextManager[None]:
        return nullcontext()

    def scored(self, space: Space, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each row's climb ends, and its exact score there."""
        backend = self.backend
        pairs = backend.upload(np.stack([rows, rows], axis=1))
        scores, stages = backend.zeros(len(rows), np.int64), backend.upload(np.array(self.stages))
        with self.faults_explained():
            backend.launch(
                self.link(score_centres), len(rows), self.problem, space, stages, pairs, scores
            )
        return backend.download(pairs)[:, 0], backend.download(scores)

    def near(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each row and each other, whether they are the same hypothesis."""
        gaps = np.abs(rows[:, None] - others)
        return (np.minimum(gaps, np.abs(self.period - gaps)) <= self.radius).all(axis=2)

    def valid(self, rows: np.ndarray) -> np.ndarray:
        return np.ones(len(rows), bool)

    def rows(self, solutions: np.ndarray) -> np.ndarray:
        return solutions.reshape(len(solutions), -1).astype(np.float64)

    def solutions(self, rows: np.ndarray) -> np.ndarray:
        bounds = self.source.bounds
        return rows[:, 0].astype(np.int64) if bounds is None else np.clip(rows, *bounds.T)


class SequenceEvidence(Evidence):
    source: SequenceSearch
    scout_work = 0.4

    def __init__(self, source: SequenceSearch, backend: Backend, window: int | None) -> None:
        super().__init__(source, backend, sequences)
        window = min(window or min(max(source.length // 8, 1), LANES), source.length)
        needed = math.ceil(window * (source.chance + CUT * (1 - source.chance)) - 1e-9)
        # Symbols past 254 share codes. That sways only the search.
        text, patterns = (
            codes
            if codes.itemsize == 1
            else np.where(codes, (codes - 1) % 254 + 1, 0).astype(np.uint8)
            for codes in (source.text, source.patterns)
        )
        arrays = np.append(text, np.zeros(LANES, np.uint8)), patterns
        text, patterns = (backend.upload(array.view(np.int8)) for array in arrays)
        self.problem = sequences.Sequences(text, patterns, source.size, window, needed)
        self.extent = self.extent * len(source.patterns)
        self.places, self.test_work = self.extent[0], 12 + window

    def space(self, prior: np.ndarray | None = None) -> Space:
        return super().space(prior if prior is None else np.tile(prior, len(self.source.patterns)))

    def valid(self, rows: np.ndarray) -> np.ndarray:
        return self.source.fits(self.solutions(rows))

    def rows(self, solutions: np.ndarray) -> np.ndarray:
        offsets, places = np.unique(solutions, return_inverse=True)
        strands = np.array([self.source.matches(offset).argmax() for offset in offsets])
        return super().rows(solutions + strands[places] * self.source.size)

    def solutions(self, rows: np.ndarray) -> np.ndarray:
        return super().solutions(rows) % self.source.size


class ImageEvidence(Evidence):
    agents, jitter, test_work, scout_work = 256, 0.25, 150.0, 15.0
    stages = (2, 1, 1, 0, 0)

    def __init__(self, source: ImageSearch, backend: Backend) -> None:
        super().__init__(source, backend, poses)
        self.problem = on_device(source.scene, backend)
        self.period[2] = 360 * (self.extent[2] == 360)
        self.places = float(np.prod(self.extent / self.radius + 1))

    def space(self, prior: np.ndarray | None = None) -> Space:
        """A picture's first axis is y."""
        return super().space(prior if prior is None else np.atleast_2d(prior).swapaxes(0, 1))


class UserEvidence(Evidence):
    test_work = 30.0

    def __init__(self, source: HypothesisSearch, backend: Backend) -> None:
        super().__init__(source, backend, user_tests)
        self.freezer, whole = Freezer(), source.bounds is None
        test = self.freezer.function(source.test)
        bound = test if source.data is not None else lambda h, index, data: test(h, index)
        self.operations |= {"user_test": bound, "argument": user_tests.as_index if whole else _same}
        self.problem = user_tests.Tests(on_device(source.data, backend), source.tests)
        with np.errstate(all="ignore"):
            cells = np.nan_to_num(self.extent / self.radius, nan=0, posinf=1e6) + 1
        self.places = source.size if whole else float(np.prod(cells))
        self.stages = (0,) * (1 if whole else 8)

    def first_launch(self) -> AbstractContextManager[None]:
        return cpu_only_unless_it_compiles(self.backend, self.freezer)


@inlined
def _same(hypothesis: np.ndarray) -> np.ndarray:
    return hypothesis


def evidence_for(problem: Hypotheses, backend: Backend, window: int | None) -> Evidence:
    if isinstance(problem, SequenceSearch):
        return SequenceEvidence(problem, backend, window)
    if isinstance(problem, ImageSearch):
        return ImageEvidence(problem, backend)
    assert isinstance(problem, HypothesisSearch)
    if backend is not backend.host:  # Only the CPU checks indices, and shows a fault.
        trial = UserEvidence(problem, backend.host)
        trial.scored(trial.space(), trial.rows(np.array([problem.any_solution()])))
    return UserEvidence(problem, backend)
