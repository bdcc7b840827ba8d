"""Stochastic diffusion: agent steps against sds, a genome against FFT, pictures against OpenCV."""

import time
from collections.abc import Iterator
from statistics import fmean, median
from typing import Any

import numpy as np
from scipy import fft, ndimage

import gpuheur as gh
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row
from gpuheur.backends.machine import cores
from gpuheur.formats.sequences import read_sequences

BASES = np.frombuffer(b"ACGT", np.uint8)
LENGTH, SIDE, SCALES = 2000, 72, (0.75, 1.35)
GRIDS = (24, 3), (48, 5), (72, 9)


def swarms(settings: Settings, peers: Peers) -> Iterator[Row]:
    random = np.random.default_rng(0)
    text = random.choice(BASES, 10_000)
    pattern = _mutated(text[5000:5100], 0.85, random)
    plain = gh.StochasticDiffusion(context="none", halting="none", scouts=1, window=1)
    problem = gh.SequenceSearch(text.tobytes(), pattern.tobytes())
    jobs = [{"agents": agents, "steps": 10**6 // agents} for agents in (1000, 100_000)]
    records = peers.run("diffuse", {"text": text, "pattern": pattern}, jobs)
    theirs = 1 / min(record["seconds"] for record in records)
    for agents in (1000, 30_000, 100_000, 4_000_000):
        result = gh.solve(problem, plain, population=agents, time_limit=2, device=settings.device)
        ours = agents * result.steps / result.seconds / 1e6
        yield {
            "agents": f"{agents:,}",
            "million agent steps a second": f"{ours:.0f}",
            "sds at its best": f"{theirs:.2f}",
            "ratio": f"{ours / theirs:.0f}",
        }


def _mutated(bases: np.ndarray, identity: float, random: np.random.Generator) -> np.ndarray:
    places, copy = random.permutation(len(bases))[round(identity * len(bases)) :], bases.copy()
    copy[places] = BASES[
        (np.searchsorted(BASES, copy[places]) + random.integers(1, 4, len(places))) % 4
    ]
    return copy


def _correlate(text: np.ndarray, pattern: np.ndarray) -> int:
    """Overlap-add in float32 on every core, for one strand: the quickest FFT method we know."""
    from scipy.signal import oaconvolve

    ones = [(part == BASES[:, None]).astype(np.float32) for part in (text, pattern[::-1])]
    with fft.set_workers(cores()):
        return int(oaconvolve(*ones, "valid", axes=1).sum(axis=0).argmax())


def genome(settings: Settings, peers: Peers) -> Iterator[Row]:
    random = np.random.default_rng(1)
    text = random.choice(BASES, 2_460_000)
    for path in settings.data.glob("sequences/*.fna.gz") if settings.data else ():
        records = read_sequences(path)
        assert isinstance(records, dict)
        text = np.frombuffer("".join(records.values()).upper().encode(), np.uint8)
    trials = 10 if settings.quick else 100
    for copies, identity in ((1, 0.85), (5, 0.85), (1, 0.65), (0, 0.0)):
        right, ours, theirs = 0, [], []
        for seed in range(trials):
            pattern, planted = random.choice(BASES, LENGTH), text.copy()
            slots = random.choice(len(text) // (2 * LENGTH), copies, replace=False)
            places = 2 * LENGTH * slots + random.integers(0, LENGTH, copies)
            for place in places:
                planted[place : place + LENGTH] = _mutated(pattern, identity, random)
            given, start = planted.tobytes(), time.perf_counter()
            problem = gh.SequenceSearch(given, pattern.tobytes(), dna=True)
            result = gh.solve(problem, seed=seed, device=settings.device)
            ours.append(time.perf_counter() - start - result.compile_seconds)
            listed = {cluster.solution for cluster in result.clusters}
            right += result.found == bool(copies) and listed == set(places.tolist())
            if seed < 10:
                start = time.perf_counter()
                _correlate(planted, pattern)
                theirs.append(time.perf_counter() - start)
        yield {
            "planted": f"{copies}, {identity:.0%} identical" if copies else "none",
            "exactly those reported": f"{right} of {trials}",
            "median seconds, both strands": f"{median(ours):.3f}",
            "FFT, one strand": f"{median(theirs):.3f}",
        }


def scene(picture: np.ndarray, random: np.random.Generator) -> tuple[Any, Any, np.ndarray]:
    """A template cut at a random pose where there is some detail; then a fifth of it is hidden."""
    v, u = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    while True:
        y, x = (random.uniform(SIDE, size - SIDE) for size in picture.shape)
        angle, scale = random.uniform(-180, 180), random.uniform(*SCALES)
        turn = scale * np.exp(-1j * np.radians(angle))
        points = x + 1j * y + (u + 1j * v) * turn
        template = ndimage.map_coordinates(picture, [points.imag, points.real], order=1)
        if (template - ndimage.gaussian_filter(template, SIDE / 8)).std() > 10:
            break
    rows, columns = np.indices(picture.shape)
    local = (columns - x + 1j * (rows - y)) / turn / SIDE + (0.5 + 0.5j)
    side = 0.2**0.5
    local -= complex(*random.uniform(0, 1 - side, 2))
    hidden = (np.minimum(local.real, local.imag) > 0) & (np.maximum(local.real, local.imag) < side)
    image = np.where(hidden, random.uniform(0, 255), picture) + random.normal(0, 4, picture.shape)
    as_bytes = (part.round().clip(0, 255).astype(np.uint8) for part in (image, template))
    return next(as_bytes), next(as_bytes), np.array([x, y, angle, scale])


def pictures(settings: Settings, peers: Peers) -> Iterator[Row]:
    (record,), random = peers.run("photographs", {}, [{}]), np.random.default_rng(2)
    photographs = [np.array(rows, float) for rows in record["pictures"]]
    scenes = [scene(picture, random) for picture in photographs * (1 if settings.quick else 6)]
    ours: list[dict[str, Any]] = []
    arrays: dict[str, Any] = {}
    for seed, (image, template, _) in enumerate(scenes):
        start = time.perf_counter()
        problem = gh.ImageSearch(image, template, scales=SCALES)
        result = gh.solve(problem, seed=seed, device=settings.device)
        seconds = time.perf_counter() - start - result.compile_seconds
        ours.append({"solutions": [result.solution], "seconds": seconds})
        arrays |= {f"image{seed}": image, f"template{seed}": template}
    solvers = {"gpuheur": ours}
    for angles, scales in GRIDS[: 1 if settings.quick else None]:
        job = {"angles": angles, "scales": scales, "range": SCALES, "cores": cores()}
        jobs = [job | {"trial": trial} for trial in range(len(scenes))]
        name = f"OpenCV, {angles} angles x {scales} scales"
        solvers[name] = peers.run("match_template", arrays, jobs)
    for name, records in solvers.items():
        errors = [
            np.hypot(*(record["solutions"][0] - truth)[:2])
            for record, (_, _, truth) in zip(records, scenes, strict=True)
        ]
        yield {
            "solver": name,
            "within 2 pixels": f"{np.less_equal(errors, 2).sum()} of {len(errors)}",
            "mean seconds": f"{fmean(record['seconds'] for record in records):.2f}",
        }
