"""Where islands can live: this machine's devices, or a cluster's workers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any

from gpuheur.backends import gpu, open_backend
from gpuheur.backends.select import device_name

from .island import Harbour, Reply

POLL_SECONDS = 0.1
ROLL_CALL_SECONDS = 0.75
"""How often to ask which workers are there."""

Parcel = tuple[Any, ...]
"""The arguments of `Harbour.serve`."""


class WorkersLostError(Exception):
    """The run cannot go on."""


class Workers(ABC):
    can_fail = False
    """Whether islands need snapshots to be revived from."""
    traffic = 0
    """The bytes that have been sent and received."""

    @abstractmethod
    def names(self) -> list[str]:
        """Those that are there now."""

    @abstractmethod
    def visit(self, parcels: dict[str, Parcel], waiting: Callable[[], None]) -> dict[str, Reply]:
        """Have each worker serve its parcel; one that dies gives no reply. `waiting` may raise."""

    @abstractmethod
    def close(self) -> None: ...


class Devices(Workers):
    """A thread for each device. They hold the interpreter only between launches."""

    def __init__(self, devices: list[str], threads: int | None) -> None:
        self._harbours = {name: Harbour(name, threads) for name in devices}
        self._pool = ThreadPoolExecutor(len(devices), "gpuheur-island")

    def names(self) -> list[str]:
        return list(self._harbours)

    def visit(self, parcels: dict[str, Parcel], waiting: Callable[[], None]) -> dict[str, Reply]:
        submit, harbours = self._pool.submit, self._harbours
        futures = {name: submit(harbours[name].serve, *parcel) for name, parcel in parcels.items()}
        while wait(futures.values(), POLL_SECONDS).not_done:
            waiting()
        return {name: future.result() for name, future in futures.items()}

    def close(self) -> None:
        self._pool.shutdown(wait=False)
        self._harbours.clear()


def hire(client: Any, device: str | None, threads: int | None, serial: bool) -> Workers:
    """The cluster's workers; or all the GPUs, unless `device` names one or the CPU."""
    name = device_name(device)
    if client is not None:
        from .cluster import Cluster

        return Cluster(client, name, threads)
    with closing(open_backend(name, threads, None, serial)) as backend:
        every = backend.name != "cpu" and ":" not in name
    return Devices([f"cuda:{k}" for k in range(gpu.count())] if every else [backend.name], threads)
