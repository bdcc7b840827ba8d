"""Coefficients as integers, whose sums are exact in any order and on any device.

Only the search sees these. Every reported value is computed from the user's own numbers.
"""

import math
from fractions import Fraction

import numpy as np

SAMPLE = 20_000


def to_integers(values: np.ndarray, terms: int, narrow: float) -> tuple[np.ndarray, float]:
    """int64 values and the unit they count, such that any `terms` of them sum to under 2**58.

    Multiples of a common unit come out exact. Others are rounded: to at most `narrow` if that
    leaves even the small ones some digits, and otherwise as finely as there is room for.
    """
    most = 2**58 // max(terms, 1)
    if values.dtype.kind == "i" and max(values.max(initial=0), -values.min(initial=0)) <= most:
        divisor = int(np.gcd.reduce(_sample(values)))
        divisor = 1 if divisor == 1 else int(np.gcd.reduce(values, axis=None)) or 1
        return (values if divisor == 1 else values // divisor), float(divisor)
    values = values.astype(np.float64, copy=False)
    sizes = np.abs(values[values != 0])
    if not sizes.size:
        return np.zeros(values.shape, np.int64), 1.0
    sample = np.sort(_sample(sizes))
    negligible = sample[-(-(len(sample) - 1) // 10)] * 2.0**-52
    sizes, sample = sizes[sizes > negligible], sample[sample > negligible]
    small = float(sample[len(sample) // 1000])
    if sizes.max() / most > small / 1024:
        values, sizes = _close_gaps(values, sizes, terms)
    largest = float(sizes.max())
    unit = _common_unit(sizes)
    if unit is None or largest / unit > most:
        unit = largest / (narrow if narrow < most and largest / narrow < small / 16 else most)
    unit = max(unit, math.ulp(0.0))
    return np.rint(values / unit).astype(np.int64), unit


def narrowest(bound: float) -> type[np.signedinteger]:
    """The smallest signed type that holds both `bound` and its negative."""
    kinds = ((2**7, np.int8), (2**15, np.int16), (2**31, np.int32))
    return next((kind for limit, kind in kinds if bound < limit), np.int64)


def _sample(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1)[:: (values.size // SAMPLE) | 1]


def _common_unit(sizes: np.ndarray) -> float | None:
    """A number of which all are whole multiples, as with prices in cents, or ones times 1e-6."""
    smallest, parts = float(sizes.min()), 1
    if sizes.max() > smallest * 2.0**40:
        return None
    for size in set(_sample(sizes)[:64].tolist()):
        parts = math.lcm(parts, Fraction(size / smallest).limit_denominator(10_000).denominator)
        if parts > 10_000:
            return None
    multiples = sizes / (smallest / parts)
    exact = np.abs(multiples - np.rint(multiples)) <= 1e-14 * multiples
    return smallest / parts if exact.all() else None


def _close_gaps(values: np.ndarray, sizes: np.ndarray, terms: int) -> tuple[np.ndarray, np.ndarray]:
    """Shrink penalties that would round all else to nothing. They still outweigh it."""
    ladder = np.unique(sizes)
    excess = np.maximum(np.diff(np.log2(ladder)) - np.log2(64 * terms), 0).astype(np.int64)
    shrunk = np.ldexp(ladder, -np.concatenate([[0], np.cumsum(excess)]))
    resized = np.append(0.0, shrunk)[np.searchsorted(ladder, np.abs(values), side="right")]
    return np.copysign(resized, values), shrunk
