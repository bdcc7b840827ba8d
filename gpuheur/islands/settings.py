"""What a caller says about islands."""

from dataclasses import dataclass

from gpuheur.validation import whole

MOST_ISLANDS = 10_000


@dataclass(frozen=True)
class Islands:
    """Several populations, each on one device, with a seed of its own and the whole budget.

    Parameters
    ----------
    count
        How many. By default, one for each GPU or each worker of the cluster.
    migrants
        How many of its best members each island sends to the next in a ring, at the end of each
        epoch. With 0 the islands are independent restarts.
    epochs
        Into how many equal parts that divides the budget.
    """

    count: int | None = None
    migrants: int = 0
    epochs: int = 20

    def __post_init__(self) -> None:
        for name, value in {
            "count": whole("islands", self.count, least=1, most=MOST_ISLANDS),
            "migrants": whole("migrants", self.migrants or 0, most=1024),
            "epochs": whole("epochs", self.epochs or 0, least=1, most=10**6),
        }.items():
            object.__setattr__(self, name, value)
