"""Every call into Dask. Islands live in a task's result, which goes when the client does."""

import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from .island import Harbour, Reply
from .workers import POLL_SECONDS, Parcel, Workers, WorkersLostError

try:
    import cloudpickle
    import distributed
except ImportError:
    raise ValueError("a cluster needs gpuheur's [cluster] extra") from None

log = logging.getLogger("gpuheur")

CONNECT_SECONDS = 10


def _open_harbour(device: str, threads: int | None) -> Harbour:
    return Harbour(device, threads or distributed.get_worker().state.nthreads)


def _serve(harbour: Harbour, parcel: bytes) -> bytes:
    """Parcels are bytes, so that the scheduler need not import the user's functions."""
    try:
        outcome: Any = harbour.serve(*pickle.loads(parcel))
    except Exception as error:  # Told apart from a failure of the cluster.
        outcome = error
    return cloudpickle.dumps(outcome)


class Cluster(Workers):
    can_fail = True

    def __init__(self, client: Any, device: str, threads: int | None) -> None:
        self._settings, self._own = (device, threads), isinstance(client, str)
        self._harbours: dict[str, Any] = {}
        if self._own:
            client = distributed.Client(client, timeout=CONNECT_SECONDS, set_as_default=False)
        elif not isinstance(client, distributed.Client) or client.asynchronous:
            raise ValueError(f"client must be a Dask Client or an address, not {client!r}")
        self.client = client
        try:
            if not self.names():
                log.warning("The cluster has no workers yet. Waiting for one.")
                client.wait_for_workers(1)
            opening = [self._harbour(name) for name in self.names()]
            while not self._done(opening):  # So that imports come before the clock starts.
                pass
        except WorkersLostError:
            self.close()
            raise ConnectionError("the cluster cannot be reached") from None

    def names(self) -> list[str]:
        with self._failures():
            names = sorted(self.client.nthreads())
        self._harbours = {name: self._harbours[name] for name in names if name in self._harbours}
        return names

    def _submit(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """If the worker dies, another gets the task, and reports that it lacks the islands."""
        key = f"gpuheur{function.__name__}-{uuid.uuid4().hex}"
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(
                function, *arguments, key=key, workers=[worker], allow_other_workers=True
            )

    def _harbour(self, worker: str) -> Any:
        if worker not in self._harbours:
            self._harbours[worker] = self._submit(worker, _open_harbour, *self._settings)
        return self._harbours[worker]

    def visit(self, parcels: dict[str, Parcel], waiting: Callable[[], None]) -> dict[str, Reply]:
        try:
            packed = {name: cloudpickle.dumps(parcel) for name, parcel in parcels.items()}
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(f"the problem cannot be sent to the workers: {error}") from None
        with self._failures():
            futures = [self._submit(n, _serve, self._harbour(n), p) for n, p in packed.items()]
        while not self._done(futures):
            waiting()
        with self._failures():
            answers = self.client.gather(futures)
        self.traffic += sum(map(len, [*packed.values(), *answers]))
        replies = dict(zip(parcels, map(pickle.loads, answers), strict=True))
        for reply in replies.values():
            if isinstance(reply, Exception):
                raise reply
        return replies

    def _done(self, futures: list[Any]) -> bool:
        with self._failures(), self.client.as_current(), suppress(TimeoutError):
            distributed.wait(futures, POLL_SECONDS)
            return True
        return False

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (Exception, CancelledError) as error:
            log.error("The cluster has failed: %s: %s", type(error).__name__, error)
            raise WorkersLostError from error

    def close(self) -> None:
        self._harbours.clear()
        if self._own:
            with suppress(OSError):
                self.client.close(timeout=1)
