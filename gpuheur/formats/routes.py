"""The ends of an open path, as a command line gives them."""

from collections.abc import Hashable, Sequence
from typing import Any


def with_ends(start: Any, end: Any, labels: Sequence[Hashable] | None = None) -> dict[str, Any]:
    """`Tsp`'s keywords. Digits that are no city's name are taken as an integer."""

    def city(given: Any) -> Any:
        digits = isinstance(given, str) and given.isdecimal() and given not in (labels or ())
        return int(given) if digits else given

    return {"start": city(start), "end": city(end), "labels": labels}
