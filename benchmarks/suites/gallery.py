"""The manual's pictures, from made-up instances."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import ndimage

import gpuheur as gh
from benchmarks.instances import SIDE, random_graph, triangulation, uniform_cities
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row, picture_path


def _scene() -> gh.ImageSearch:
    """Three copies of a patterned tile, turned and scaled, in a cloudy picture."""
    random = np.random.default_rng(4)
    image = ndimage.gaussian_filter(random.normal(size=(360, 440)), 6) * 8
    tile = np.tanh(ndimage.gaussian_filter(random.normal(size=(64, 64)), 3.5) * 25) / 2
    rows, columns = np.indices(image.shape)
    for x, y, angle, scale in ((110, 100, 30, 1.2), (320, 130, -100, 0.9), (220, 270, 170, 1.35)):
        local = (
            (columns - x + 1j * (rows - y)) * np.exp(1j * np.radians(angle)) / scale + 31.5 + 31.5j
        )
        seen = ndimage.map_coordinates(tile, [local.imag, local.real], order=1, cval=np.nan)
        image = np.where(np.isnan(seen), image, seen)
    return gh.ImageSearch(image + random.normal(0, 0.15, image.shape), tile)


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    nodes = (
        np.random.default_rng([2500, 0]).random((2500, 2)) * SIDE
    )  # As `triangulation` has them.
    tree = gh.SteinerTree(triangulation(2500), range(0, 2500, 35))
    cases: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        "tour": (uniform_cities(2000), None, {}),
        "pheromone": (
            uniform_cities(150),
            gh.PheromoneAnnealing(),
            {"panels": ["tour", "pheromone"]},
        ),
        "landscape": (tree, None, {"positions": nodes}),
        "match": (_scene(), None, {}),
        "entropy": (random_graph(200, 500, (-1, 1)), gh.PopulationAnnealing(), {}),
    }
    for name, (problem, algorithm, options) in cases.items():
        limit = None if name == "match" else 1
        result = gh.solve(problem, algorithm, time_limit=limit, seed=0, device=settings.device)
        gh.plot(problem, result, picture_path(name, settings), **options)
        yield {"picture": f"[{name}](pictures/{name}.png)", "algorithm": result.algorithm.name}
