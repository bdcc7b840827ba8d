"""Every call into Dask. Islands live in a task's result, which goes when the client does."""

import asyncio
import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from .island import Harbour, Reply
from .workers import POLL_SECONDS, ROLL_CALL_SECONDS, Parcel, Workers, WorkersLostError

try:
    import cloudpickle
    import distributed
except ImportError:
    raise ValueError("a cluster needs gpuheur's [cluster] extra") from None

log = logging.getLogger("gpuheur")

CONNECT_SECONDS = 10


def _open_harbour(device: str, threads: int | None) -> Harbour:
    return Harbour(device, threads or distributed.get_worker().state.nthreads)


def _greet(name: str, harbour: Harbour) -> tuple[str, bytes]:
    return name, b""


def _serve(name: str, harbour: Harbour, parcel: bytes) -> tuple[str, bytes]:
    """Parcels are bytes, so that the scheduler need not import the user's functions."""
    try:
        outcome: Any = harbour.serve(*pickle.loads(parcel))
    except Exception as error:  # Told apart from a failure of the cluster.
        outcome = error
    return name, cloudpickle.dumps(outcome)


class Cluster(Workers):
    can_fail = True

    def __init__(self, client: Any, device: str, threads: int | None) -> None:
        self._settings, self._own = (device, threads), isinstance(client, str)
        self._harbours: dict[str, Any] = {}
        if self._own:
            # Dask takes 20 s to let go of a client whose address it could not parse.
            distributed.comm.get_address_host_port(client)
            client = distributed.Client(client, timeout=CONNECT_SECONDS, set_as_default=False)
        elif not isinstance(client, distributed.Client) or client.asynchronous:
            raise ValueError(f"client must be a Dask Client or an address, not {client!r}")
        self.client = client
        try:
            if not self.names():
                log.warning("The cluster has no workers yet. Waiting for one.")
                client.wait_for_workers(1)
            # So that imports come before the clock starts.
            self._call(_greet, dict.fromkeys(self.names(), ()), lambda: None)
        except WorkersLostError as error:
            self.close()
            raise ConnectionError(f"the cluster cannot be used: {error.__cause__}") from None

    def names(self) -> list[str]:
        with self._failures():
            names = sorted(self.client.nthreads())
        self._harbours = {name: self._harbours[name] for name in names if name in self._harbours}
        return names

    def visit(self, parcels: dict[str, Parcel], waiting: Callable[[], None]) -> dict[str, Reply]:
        try:
            packed = {name: cloudpickle.dumps(parcel) for name, parcel in parcels.items()}
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(f"the problem cannot be sent to the workers: {error}") from None
        answers = self._call(_serve, {name: (data,) for name, data in packed.items()}, waiting)
        self.traffic += sum(map(len, [*packed.values(), *answers.values()]))
        replies = {name: pickle.loads(answer) for name, answer in answers.items()}
        for reply in replies.values():
            if isinstance(reply, Exception):
                raise reply
        return replies

    def _call(
        self, function: Callable[..., Any], arguments: dict[str, Any], waiting: Callable[[], None]
    ) -> dict[str, bytes]:
        """Dask would wait for ever for a worker that has gone, so its task is cancelled."""
        client = self.client
        with self._failures():
            for name in arguments.keys() - self._harbours.keys():
                self._harbours[name] = self._submit(name, _open_harbour, *self._settings)
            tasks = {
                name: self._submit(name, function, name, self._harbours[name], *own)
                for name, own in arguments.items()
            }
            gathering = client.gather(list(tasks.values()), errors="skip", asynchronous=True)
            answers = asyncio.run_coroutine_threadsafe(gathering, client.loop.asyncio_loop)
        try:
            for poll in count(1):
                if wait([answers], POLL_SECONDS).done:
                    break
                waiting()
                if poll % round(ROLL_CALL_SECONDS / POLL_SECONDS) == 0:
                    gone = [tasks[name] for name in tasks.keys() - set(self.names())]
                    with self._failures():
                        client.cancel(gone)
        finally:
            answers.cancel()
        with self._failures():
            for error in (task.exception() for task in tasks.values() if task.status == "error"):
                if not isinstance(error, distributed.KilledWorker):
                    raise error
            return dict(answers.result())

    def _submit(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        key = f"gpuheur{function.__name__}-{uuid.uuid4().hex}"
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(function, *arguments, key=key, workers=[worker])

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
