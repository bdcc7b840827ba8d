"""`gpuheur search`."""

import os.path
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import gpuheur as gh
from gpuheur.formats import pictures
from gpuheur.formats.sequences import read_sequences

from .parameters import build_algorithm, number, with_algorithm_options
from .running import INSTANCE, Running

NOT_FOUND = 1


@with_algorithm_options(gh.StochasticDiffusion)
def command(
    file: Annotated[Path, INSTANCE],
    pattern: Annotated[str, INSTANCE],
    /,
    *,
    literal: Annotated[bool, INSTANCE, Parameter(negative=())] = False,
    ignore_case: Annotated[bool | None, INSTANCE] = None,
    both_strands: Annotated[bool | None, INSTANCE] = None,
    angles: Annotated[str | None, INSTANCE, Parameter(allow_leading_hyphen=True)] = None,
    scales: Annotated[str | None, INSTANCE] = None,
    running: Running = Running(),  # noqa: B008
    **parameters: Any,
) -> int:
    """Find a pattern in a text, FASTA or image file.

    Parameters
    ----------
    file
        What to search. An image is known by its suffix.
    pattern
        The pattern itself, or a file that holds it: text, one FASTA record, or an image.
    literal
        Take the pattern as it is, even if a file has that name.
    ignore_case
        By default, in FASTA files.
    both_strands
        By default, for DNA in a FASTA file.
    angles
        For an image, the least and the greatest angle in degrees, as in -30,30. By default all.
    scales
        For an image, the least and the greatest scale, as in 0.5,2. By default 0.67,1.5.
    """
    is_image = file.suffix.lower() in pictures.SUFFIXES
    for_text = _given(ignore_case=ignore_case, both_strands=both_strands)
    for_images = _given(angles=angles, scales=scales)
    for name in for_text if is_image else for_images:
        kind = "an image" if is_image else "text"
        raise ValueError(f"--{name.replace('_', '-')} does not apply to {kind}")
    problem: gh.Problem
    if is_image:
        ranges = {key: _pair(text) for key, text in for_images.items()}
        problem = gh.ImageSearch(*map(pictures.read_picture, (file, Path(pattern))), **ranges)
    else:
        wanted = pattern if literal else _pattern(pattern)
        problem = gh.SequenceSearch.from_file(file, wanted, **for_text)
    algorithm = build_algorithm(None, parameters, problem)
    result = running.solve(problem, algorithm, [file, Path(pattern)])
    return 0 if result.found else NOT_FOUND


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _pair(text: str) -> Any:
    ends = [number(word) for word in text.split(",")]
    return ends[0] if len(ends) == 1 else ends


def _pattern(given: str) -> str:
    if not os.path.isfile(given):  # noqa: PTH113 (Path.is_file raises on a long pattern.)
        if Path(given).suffix.lower() in (".fa", ".fasta", ".fna", ".gz", ".txt"):
            raise ValueError(f"there is no file {given}; to search for that text, add --literal")
        return given
    held = read_sequences(given)
    if isinstance(held, str):
        return held.removesuffix("\n")
    if len(held) != 1:
        raise ValueError(f"{given} has {len(held)} records; a pattern must be one")
    return next(iter(held.values()))
