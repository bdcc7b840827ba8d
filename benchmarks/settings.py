"""The runner's options."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


@dataclass(frozen=True)
class Settings:
    """What to run, and how.

    Parameters
    ----------
    data
        A folder of public instances with a best_known.csv. Without it, only generated ones run.
    seeds
        Runs of each solver on each instance. By default 5, or 1 with --quick.
    device
        Where gpuheur runs: cpu, cuda or cuda:N.
    quick
        Fewer instances and shorter runs.
    only
        Run only the instance of this name. May be repeated.
    seconds
        gpuheur's time limit, in place of the suite's own.
    peer_seconds
        The peer's time limit, in place of the suite's own. May be repeated.
    peer_python
        The interpreter that has the peers installed.
    reuse_peers
        Take a peer's runs from benchmarks/peer-results.json where it has them.
    write
        Put the tables in docs/benchmarks.md.
    """

    data: Annotated[Path | None, Parameter(env_var="GPUHEUR_DATA")] = None
    seeds: int | None = None
    device: str = "cpu"
    quick: bool = False
    only: tuple[str, ...] = ()
    seconds: float | None = None
    peer_seconds: tuple[float, ...] = ()
    peer_python: Path = Path(".venv-peers/bin/python")
    reuse_peers: bool = False
    write: bool = False

    @property
    def seed_list(self) -> range:
        return range(self.seeds or (1 if self.quick else 5))

    def wants(self, name: str) -> bool:
        return not self.only or name in self.only

    def arguments(self) -> list[str]:
        """The options that repeat the measurement, without this machine's paths."""
        words = ["--data", "DIR"] * bool(self.data) + ["--quick"] * self.quick
        words += ["--device", self.device, "--seeds", str(len(self.seed_list))]
        words += ["--seconds", f"{self.seconds:g}"] if self.seconds else []
        words += [word for limit in self.peer_seconds for word in ("--peer-seconds", f"{limit:g}")]
        return words + [word for name in self.only for word in ("--only", name)]
