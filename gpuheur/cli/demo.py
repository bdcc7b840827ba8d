"""`gpuheur demo`: two generated instances whose optima are known, so the results can be judged."""

import sys

import numpy as np

import gpuheur as gh

from .text import print_result


def command(*, time_limit: float = 1.0, device: str | None = None) -> None:
    """Solve built-in instances. Needs no file.

    Parameters
    ----------
    time_limit
        Seconds for each instance.
    device
        auto, cpu, cuda or cuda:N. By default GPUHEUR_DEVICE, or else auto.
    """
    instances = {"A hidden cut": hidden_cut(), "A board to drill": drilled_board()}
    for name, (problem, optimum) in instances.items():
        try:
            result = gh.solve(
                problem, time_limit=time_limit, seed=0, device=device, progress=sys.stderr.isatty()
            )
        except gh.Interrupted as interrupt:
            print_result(name, problem, interrupt.result)
            raise
        gap = abs(result.value - optimum) / optimum
        print_result(name, problem, result, optimum=f"{optimum}, so the gap is {gap:.2%}")
        print()
    print("Next, a file of your own: gpuheur solve FILE --time-limit 5")


def hidden_cut(size: int = 2000, rounds: int = 7) -> tuple[gh.MaxCut, int]:
    """A graph of triangles, each with two edges across a hidden cut: no cut can take all three."""
    from scipy.sparse import coo_array

    random = np.random.default_rng(0)
    left, right = random.permutation(size).reshape(2, -1)
    corners = []
    for near, far in [(left, right), (right, left)] * rounds:
        ring = random.permutation(near)
        corners.append([ring, np.roll(ring, 1), random.permutation(far)])
    a, b, c = np.hstack(corners)
    ends = np.sort([np.concatenate([a, b, c]), np.concatenate([b, c, a])], axis=0)
    weights = np.ones(ends.shape[1], np.int64)
    return gh.MaxCut(coo_array((weights, tuple(ends)), shape=(size, size))), 2 * len(a)


def drilled_board(side: int = 20, pitch: int = 10) -> tuple[gh.Tsp, int]:
    """Holes on a square grid, shuffled. With an even side, a tour of unit moves exists."""
    holes = np.random.default_rng(0).permutation(np.indices((side, side)).reshape(2, -1).T)
    return gh.Tsp.from_coordinates(holes * pitch, "euc_2d"), side * side * pitch
