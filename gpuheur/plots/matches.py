"""A swarm and its clusters, over the space that it searched."""

from typing import Any

import numpy as np

from gpuheur.problems import ImageSearch, SequenceSearch

from .style import BLUE, GREY, ORANGE, WORDS, Subject, amount, plain

MOST_CAPTIONS = 6
CAPTION: dict[str, Any] = WORDS | {
    "fontsize": 8,
    "xytext": (5, 5),
    "textcoords": "offset points",
    "bbox": {"facecolor": "white", "alpha": 0.8, "lw": 0, "pad": 1},
}


def match(axes: Any, subject: Subject) -> None:
    problem, result = subject.problem, subject.result
    swarm = np.asarray(result.details.get("swarm", [result.solution]))
    flat = problem.bounds is None or problem.size == 1
    spots = (_along_a_line if flat else _in_the_plane)(axes, subject, swarm)
    for cluster, spot in zip(result.clusters[:MOST_CAPTIONS], spots, strict=False):
        caption = f"{cluster.size:,} agents"
        if isinstance(problem, SequenceSearch):
            place = cluster.labelled or {"position": cluster.solution}
            caption = " ".join(map(plain, place.values())) + "\n" + caption
        axes.annotate(caption, spot, **CAPTION)
    axes.set_title(f"Match of {amount(result.value)}" if result.found else "No match was found")


def _along_a_line(axes: Any, subject: Subject, swarm: np.ndarray) -> list[Any]:
    problem, clusters = subject.problem, subject.result.clusters
    spots = [(np.ravel(cluster.solution)[0], cluster.value) for cluster in clusters]
    for place, value in spots:
        axes.plot([place, place], [0, value], "o-", color=ORANGE, markevery=[1])
    axes.plot(swarm.ravel(), np.zeros(len(swarm)), "|", color=BLUE, alpha=0.3, label="agents")
    low, high = (0, problem.size) if problem.bounds is None else problem.bounds[0]
    words = "hypothesis", "tests passed"
    if isinstance(problem, SequenceSearch):
        words = "offset", "symbols that match"
        axes.axhline(problem.chance * problem.length, color=GREY, ls="--", lw=1, label="chance")
    axes.update_datalim([(low, 0), (high, 1.2 * subject.result.value)])
    axes.autoscale_view()
    axes.set(xlabel=words[0], ylabel=words[1])
    axes.legend(frameon=False, ncols=2, loc="upper left")
    return spots


def _in_the_plane(axes: Any, subject: Subject, swarm: np.ndarray) -> list[Any]:
    problem, clusters = subject.problem, subject.result.clusters
    axes.scatter(*swarm[:, :2].T, s=6, color="#4dabf7", lw=0)
    if isinstance(problem, ImageSearch):
        (height, width), step = problem.shape, max(problem.shape) // 1500 + 1
        extent = -0.5, width - 0.5, height - 0.5, -0.5
        axes.imshow(problem.picture[::step, ::step], cmap="gray", extent=extent)
        outlines = [problem.corners(cluster.solution) for cluster in clusters]
        for corners in outlines:
            axes.fill(*corners.T, fill=False, color=ORANGE, lw=1.5)
            axes.plot(*corners[:2].T, color=ORANGE, lw=3.5)  # The template's top.
        axes.set(xlim=extent[:2], ylim=extent[2:])
        return [corners[corners[:, 1].argmin()] for corners in outlines]
    spots = [cluster.solution[:2] for cluster in clusters]
    axes.scatter(*np.reshape(spots, (-1, 2)).T, s=150, facecolor="none", edgecolor=ORANGE, lw=1.5)
    axes.update_datalim(problem.bounds[:2].T)
    axes.set(xlabel="coordinate 0", ylabel="coordinate 1")
    return spots
