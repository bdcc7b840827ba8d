"""What a device offers to algorithms."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpuheur.clock import Clock

from .link import Kernel

DeviceArray = Any
"""A NumPy or a CuPy array. Code outside the backends only slices or reshapes one and passes it
on."""

MOST_WARPS = 32


class Backend(ABC):
    """One run's hold on a device."""

    name: str
    clock: Clock
    lanes: int = 1
    """How many members make a team, where each has a thread to itself."""
    host: "Backend"
    """Runs set-up kernels on NumPy arrays."""

    @abstractmethod
    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> DeviceArray: ...

    @abstractmethod
    def upload(self, array: np.ndarray) -> DeviceArray:
        """The array on the device. On the CPU it may be the same memory."""

    @abstractmethod
    def download(self, array: DeviceArray) -> np.ndarray:
        """The array on the host. On the CPU it is the same memory: copy what must last."""

    def current(self) -> AbstractContextManager[Any]:
        """CuPy computes only on the current GPU, so any work on arrays must be within this."""
        return nullcontext()

    def copy(self, target: DeviceArray, source: DeviceArray) -> None:
        with self.current():
            target[:] = source

    @abstractmethod
    def launch(self, kernel: Kernel, teams: int, *arguments: Any, warps: int | None = None) -> None:
        """Call the kernel once for each team, and wait.

        `warps` is a team's size on a GPU, which never changes a result. None is for a kernel that
        is written for one warp.
        """

    def launch_waves(
        self, kernel: Kernel, waves: int, teams: int, *arguments: Any, warps: int | None = None
    ) -> None:
        """Launches that each wait for the last.

        The kernel gets one more argument. That plus `team // teams` is the wave's number.
        """
        for wave in range(waves):
            self.launch(kernel, teams, *arguments, wave, warps=warps)

    def set_up(self, kernel: Kernel, teams: int, *arguments: Any, warps: int | None = None) -> None:
        """A launch that may be long, and is given up with OutOfTime if the clock runs out."""
        self.clock.check()
        self.launch(kernel, teams, *arguments, warps=warps)

    @abstractmethod
    def team_slots(self, warps: int | None) -> int:
        """How many teams of this size keep the device busy."""

    @abstractmethod
    def free_bytes(self) -> int: ...

    def close(self) -> None:  # noqa: B027
        """Give back threads and memory."""
