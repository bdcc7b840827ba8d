"""What the layouts of users' own problems share: float costs, and a thread for each chain."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from cuda_kernels.chains import ALONE, anneal_each
from cuda_kernels.members import Members, Sweeps
from gpuheur.backends import Backend, link
from gpuheur.backends.select import CpuOnlyError
from gpuheur.backends.user_code import CompileError, Freezer, numbers_of
from gpuheur.problems.inputs import on_host

from .base import Layout

REWRITE = (
    "A GPU takes loops over x and functions of single numbers, but no array expression, "
    "allocation or raise: write np.sum(x**2) as a loop that adds x[i]**2"
)


class UserLayout(Layout):
    unit, cost_type = 1.0, np.float64
    melting, freezing = 0.15, 0.055
    operations: dict[str, Any]

    def __init__(self, backend: Backend) -> None:
        self.backend, self.freezer = backend, Freezer()
        self.members_a_slot = backend.lanes

    def bind(self, function: Callable[..., Any], data: Any, count: int) -> Callable[..., Any]:
        """The user's function of `count` arguments, as one that takes `data` after them."""
        frozen = self.freezer.function(function)
        if data is not None:
            return frozen
        return (lambda a, data: frozen(a)) if count == 1 else (lambda a, b, data: frozen(a, b))

    def on_this_device(self) -> AbstractContextManager[None]:
        return cpu_only_unless_it_compiles(self.backend, self.freezer)

    def each(
        self, kernel: Callable[..., None], members: Members, *arguments: Any, **more: Any
    ) -> None:
        """Launch a kernel that gives each member a thread."""
        width = self.backend.lanes
        teams = -(-len(members.costs) // width)
        self.launch(link(kernel, **self.operations, **more), teams, members, *arguments, width)

    def anneal(self, members: Members, sweeps: Sweeps) -> None:
        self.each(anneal_each, members, sweeps, **ALONE)


@contextmanager
def cpu_only_unless_it_compiles(backend: Backend, freezer: Freezer) -> Iterator[None]:
    """Around a first launch. On a GPU, the same functions must have compiled for the CPU."""
    on_gpu = backend is not backend.host
    try:
        if on_gpu and freezer.raises:  # It would silently end a thread.
            raise CompileError(f"{freezer.raises}: it has a raise or an assert")
        yield
    except CompileError as error:
        if not on_gpu:
            raise
        raise CpuOnlyError(f"a function compiles only for the CPU ({error}). {REWRITE}") from None


def on_device(data: Any, backend: Backend, what: str = "data") -> Any:
    """The user's data as a kernel's argument, or a CompileError that says what is in the way."""
    if isinstance(data, tuple):
        items = [on_device(item, backend, f"an item of {what}") for item in data]
        return type(data)(*items) if hasattr(data, "_fields") else tuple(items)
    if isinstance(data, np.generic | np.ndarray) and not data.ndim:
        data = data.item()
    if data is None or isinstance(data, float) or (isinstance(data, int) and abs(data) < 2**63):
        return 0 if data is None else data
    array = numbers_of(on_host(data), what)
    return backend.upload(array.copy())  # A function that writes to it cannot harm the caller's.
