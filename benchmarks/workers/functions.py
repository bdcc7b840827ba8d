"""Shifted and rotated test functions, each with minimum 0 in [-5, 5]^n, for gpuheur and its peers.

They are loops, which gpuheur compiles. The peers get them compiled too, by numba.
"""

import math
from typing import NamedTuple

import numpy as np

KINDS = ("rastrigin", "ellipsoid", "rosenbrock", "ackley", "griewank", "cigar")


class Landscape(NamedTuple):
    kind: int
    shift: np.ndarray
    rotation: np.ndarray
    """With no rows if there is none."""


def landscape(kind: str, size: int, rotated: bool) -> Landscape:
    random = np.random.default_rng([KINDS.index(kind), size])
    rotation = np.linalg.qr(random.normal(size=(size, size)))[0][: size * rotated].copy()
    return Landscape(KINDS.index(kind), random.uniform(-3, 3, size), rotation)


def height(x: np.ndarray, data: Landscape) -> float:
    kind, size = data.kind, len(x)
    total, waves, product, last = 0.0, 0.0, 1.0, 0.0
    for i in range(size):
        z = x[i] - data.shift[i]
        if len(data.rotation):
            z = 0.0
            for j in range(size):
                z += data.rotation[i, j] * (x[j] - data.shift[j])
        if kind == 0:
            total += z * z + 10 - 10 * math.cos(2 * math.pi * z)
        elif kind == 1:
            total += 1e6 ** (i / (size - 1)) * z * z
        elif kind == 2:
            total += (100 * (z + 1 - (last + 1) ** 2) ** 2 + last * last) * (i > 0)
        elif kind == 3:
            total, waves = total + 36 * z * z, waves + math.cos(12 * math.pi * z)
        elif kind == 4:
            total, product = total + 2.5 * z * z, product * math.cos(100 * z / math.sqrt(i + 1))
        else:
            total += (1e6 if i else 1.0) * z * z
        last = z
    if kind == 3:
        return 20 + math.e - 20 * math.exp(-0.2 * math.sqrt(total / size)) - math.exp(waves / size)
    return total + 1 - product
