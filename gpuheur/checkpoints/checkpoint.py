"""One run's checkpoint file."""

import logging
import zipfile
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gpuheur.algorithms import Search
from gpuheur.atomic import FilePath, remove_drafts, replacing, require_writable
from gpuheur.pacing import Pacing
from gpuheur.problems import Problem
from gpuheur.ranking import Scored
from gpuheur.request import Request
from gpuheur.result import Result, algorithm_record

from . import archive, identity, settings

log = logging.getLogger("gpuheur")

FORMAT = 1
"""Covers the record, and the name and meaning of every array that a search lists as its state.
Every later release must still resume every earlier format."""
DAMAGE = zipfile.BadZipFile, ValueError, LookupError, TypeError, EOFError, RuntimeError, OSError


class CheckpointError(ValueError):
    """A checkpoint that this run cannot use. The file is left as it was."""


class Checkpoint:
    result: Result | None = None
    """Set if the run has finished."""
    place: dict[str, Any] | None = None
    """Where an unfinished run stood when the file was read; empty once this run has saved."""

    def __init__(self, path: FilePath, problem: Problem, request: Request) -> None:
        self.path, self.problem, self.request = Path(path), problem, request
        self._facts: dict[str, Any] = {
            "gpuheur checkpoint": FORMAT,
            "problem": {"kind": repr(problem), "digest": identity.digest(problem)},
            "asked": settings.record_of(request),
        }
        self._probes: list[Any] | None = None if problem.probed else []
        self._pacing, self._failing = Pacing(), False
        if self.path.is_file():
            self._open()
        if self.result is None:
            require_writable(path)
            remove_drafts(path)

    def refusal(self, why: str) -> CheckpointError:
        return CheckpointError(
            f"cannot resume from {self.path}: {why}. To start afresh, name another checkpoint"
        )

    def _open(self) -> None:
        with self.path.open("rb") as file:
            try:
                record = archive.read(file)
                version = record["gpuheur checkpoint"]
            except DAMAGE as error:
                raise self.refusal(f"it is damaged, or not a checkpoint ({error})") from None
        if version != FORMAT:
            raise self.refusal(f"it has format {version}, which needs a later gpuheur")
        if record["problem"]["digest"] != self._facts["problem"]["digest"]:
            raise self.refusal(f"it is of another problem, {record['problem']['kind']}")
        if not identity.agrees(self.problem, record["probes"]):
            raise self.refusal("it is of another problem, which gave other values")
        asked, chosen = record["asked"], record["chosen"]
        if found := settings.conflicts(self.request, asked, chosen):
            more = "; leave that out, and its result can be another run's initial"
            raise self.refusal("; ".join(found) + more * ("result" in record))
        if "result" in record:
            self.result = Result.from_dict(record["result"])
            self.result.labelled = self.problem.labelled(self.result.solution)
            log.info("%s holds a finished run, and this is its result.", self.path)
            return
        self.request, self.place = settings.resumed(self.request, asked, chosen), record["place"]
        self._facts |= {"asked": asked, "chosen": chosen}
        self._probes = record["probes"][: identity.PROBES]
        log.info("Resuming from %s, at step %s.", self.path, f"{record['place']['step']:,}")

    def due(self, search: Search) -> bool:
        return self._pacing.due(search.state_bytes)

    def save(
        self, seed: int, search: Search, leader: Scored, place: Callable[[], dict[str, Any]]
    ) -> bool:
        """Return whether the file was written. The first save is too small to set the pace."""
        if self._probes is None:
            self._probes = identity.probes(self.problem, search.best(identity.PROBES))
        self._facts.setdefault("chosen", {"seed": seed} | search.origin)
        with nullcontext() if self.place is None else self._pacing.saving():
            self.place = {}
            return self._write(leader, place=place())

    def save_result(self, result: Result, best: Scored) -> None:
        if self._probes is None:
            self._probes = identity.probes(self.problem, [best.solution])
        chosen = {"seed": result.seed, "population": result.population}
        chosen |= {"steps": result.steps} if result.stop_reason == "steps" else {}
        algorithm = {"algorithm": algorithm_record(result.algorithm)}
        self._facts["chosen"] = self._facts.get("chosen", {}) | chosen | algorithm
        # Arrays are far quicker to write than JSON, and labels come back from the problem.
        bare = replace(result, solution=0, solutions=[], labelled=None)  # type: ignore[arg-type]
        arrays = {"solution": result.solution, "solutions": result.solutions}
        self._write(
            best, result=bare.to_dict() | arrays | {"empty_shape": np.shape(result.solution)}
        )

    def _write(self, best: Scored, **content: Any) -> bool:
        probes = [*self._probes, best] if self._probes else []
        try:
            with replacing(self.path) as file:
                archive.write(file, self._facts | {"probes": probes} | content)
        except OSError as error:
            if not self._failing:
                kept = "The last one stands" if self.path.exists() else "There is none"
                log.warning("Cannot save the checkpoint (%s). %s; the run goes on.", error, kept)
            self._failing = True
        else:
            self._failing = False
        return not self._failing
