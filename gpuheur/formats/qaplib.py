"""QAPLIB: the size, then the flow matrix and the distance matrix."""

from gpuheur.formats.numbers import Numbers, whole_as_integers
from gpuheur.formats.source import Source
from gpuheur.problems import Qap

MOST_FACILITIES = 20_000


def read_qaplib(source: Source) -> Qap:
    numbers = Numbers.parse(source)
    numbers.require_finite()
    values = whole_as_integers(numbers.values)
    if not len(values) or values[0] != int(values[0]) or not 0 <= values[0] <= MOST_FACILITIES:
        raise numbers.error(f"expected the size first: a whole number up to {MOST_FACILITIES}", 0)
    size = int(values[0])
    if len(values) != 1 + 2 * size * size:
        raise numbers.error(
            f"two matrices of size {size} have {2 * size * size} entries, "
            f"but there are {len(values) - 1}",
            1 + 2 * size * size,
        )
    return Qap(*values[1:].reshape(2, size, size))
