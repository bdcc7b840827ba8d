"""Made-up instances of any size, as files of each format."""

from pathlib import Path
from typing import Any

import numpy as np

from .instances import random_graph, random_grid


def _random(size: int) -> np.random.Generator:
    return np.random.default_rng([size, 2027])


def _save(path: Path, table: Any, form: str, header: str, **more: Any) -> None:
    np.savetxt(path, table, form, header=header, comments="", encoding="utf-8", **more)


def _edges(size: int, first: int = 1) -> np.ndarray:
    edges = random_graph(size, 3 * size, (-3, -1, 2, 5)).couplings.tocoo()
    return np.column_stack([edges.row + first, edges.col + first, edges.data])


def gset(path: Path, size: int) -> None:
    _save(path, _edges(size), "%d", f"{size} {3 * size}")


def qbsolv(path: Path, size: int) -> None:
    _save(path, _edges(size, 0), "%d %d %.2f", f"p qubo 0 {size} 0 {3 * size}")


def csv_edges(path: Path, size: int) -> None:
    _save(path, _edges(size), "%d,%d,%d", "from,to,weight")


def csv_qubo(path: Path, size: int) -> None:
    _save(path, _random(size).normal(size=(size, size)), "%.4f", "", delimiter=",")


def csv_points(path: Path, size: int) -> None:
    _save(path, _random(size).random((size, 2)), "%.7f,%.7f", "x,y")


def csv_named_points(path: Path, size: int) -> None:
    table = np.column_stack([np.arange(size), 40 + 9 * _random(size).random((size, 2))])
    _save(path, table, "stop %d,%.6f,%.6f", "name,lat,lon")


def tsplib_points(path: Path, size: int) -> None:
    table = np.column_stack([np.arange(size) + 1, _random(size).random((size, 2)) * 1e6])
    header = f"TYPE: TSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION"
    _save(path, table, "%d %.2f %.2f", header)


def tsplib_matrix(path: Path, size: int) -> None:
    header = f"TYPE: ATSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
    header += "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION"
    _save(path, _random(size).integers(1, 1000, (size, size)), "%d", header)


def qaplib(path: Path, size: int) -> None:
    _save(path, _random(size).integers(0, 100, (2 * size, size)), "%d", f"{size}")


def stp(path: Path, size: int) -> None:
    """A grid of about `size` nodes."""
    side = round(size**0.5)
    graph, terminals = random_grid(side), _random(size).choice(side**2, 2 * side, False) + 1
    footer = f"END\nSECTION Terminals\nTerminals {len(terminals)}\n"
    footer += "".join(f"T {node}\n" for node in terminals) + "END"
    table = np.column_stack([graph.row + 1, graph.col + 1, graph.data])
    _save(
        path,
        table,
        "E %d %d %d",
        f"SECTION Graph\nNodes {side**2}\nEdges {graph.nnz}",
        footer=footer,
    )


def dimacs(path: Path, size: int) -> None:
    graph = random_grid(round(size**0.5))
    table = np.column_stack([graph.row + 1, graph.col + 1, graph.data])
    table = np.vstack([table, table[:, [1, 0, 2]]])
    _save(path, table, "a %d %d %d", f"p sp {graph.shape[0]} {len(table)}")


def fasta(path: Path, size: int) -> None:
    """With a mutated stretch of it beside it, in a file named `pattern`."""
    bases = _random(size).choice(np.frombuffer(b"ACGT", np.uint8), (size // 50, 50))
    path.write_bytes(b">made up\n" + np.insert(bases, 50, ord("\n"), axis=1).tobytes())
    pattern = bases.ravel()[size // 3 :][: min(size // 5, 1000)].copy()
    pattern[::7] = ord("A")
    path.with_stem("pattern").write_bytes(pattern.tobytes())


def picture(path: Path, size: int) -> None:
    """A square of about `size` pixels, and a turned part of it beside it."""
    from PIL import Image
    from scipy import ndimage

    side = round(size**0.5)
    shades = ndimage.gaussian_filter(_random(size).random((side, side)), 3)
    shades = ((shades - shades.min()) / np.ptp(shades) * 255).astype(np.uint8)
    Image.fromarray(shades).save(path)
    Image.fromarray(np.rot90(shades[side // 3 :, side // 4 :][:48, :48])).save(
        path.with_stem("pattern")
    )
