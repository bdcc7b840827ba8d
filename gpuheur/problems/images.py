"""A template in an image, under translation, rotation and scale."""

import math
from typing import Any

import numpy as np

from cuda_kernels import poses
from cuda_kernels.primitives import LANES
from gpuheur.problems.hypotheses import Hypotheses
from gpuheur.problems.inputs import as_array, as_numbers, require_finite

LEAST_SIDE, MOST_PIXELS = 8, 2**28
PAIRS = 1024
BLURS = 1 / 45, 1 / 26, 1 / 14
"""Each level's, as a share of the template's radius."""
CONTRAST = 256
"""Pixels are integers, with this for the template's standard deviation."""
MATCH = 0.18
"""Unrelated pictures score less than this at their best pose."""
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class ImageSearch(Hypotheses):
    """Find the pose (x, y, angle, scale) at which `template` best matches `image`.

    x and y are the column and the row of the template's centre. The angle is in degrees,
    anticlockwise as displayed, and the scale is the size in the image over the template's own.
    The value, from 0 to 1, is the mean squared agreement of 1,024 pairs of the template's points.

    Parameters
    ----------
    image, template
        Arrays of grey levels, or of RGB or RGBA.
    angles, scales
        The least and the greatest to try.
    mask
        True where the template counts. By default everywhere, or where an RGBA one is opaque.
    """

    size = 4
    bounds: np.ndarray

    defined_by, probed = ("shape", "template_shape", "bounds"), True

    def __init__(
        self,
        image: Any,
        template: Any,
        *,
        angles: tuple[float, float] = (-180, 180),
        scales: tuple[float, float] = (2 / 3, 1.5),
        mask: Any = None,
    ) -> None:
        image, template = as_array(image, "image"), as_array(template, "template")
        if mask is None and template.shape[2:] == (4,):
            mask = template[..., 3] > template[..., 3].max() / 2
        picture, part = _grey(image, "image", template), _grey(template, "template", image)
        mask = np.ones(part.shape, bool) if mask is None else as_array(mask, "mask").astype(bool)
        if mask.shape != part.shape or min(part.shape) < LEAST_SIDE or mask.sum() < LEAST_SIDE**2:
            raise ValueError(
                f"the template needs at least {LEAST_SIDE} x {LEAST_SIDE} pixels, "
                "and a mask must have its shape"
            )
        if not np.ptp(part[mask]):
            raise ValueError("the template is all one shade, so there is nothing to match")
        self.picture, self.shape, self.template_shape = picture, picture.shape, part.shape
        turns, sizes = _range("angles", angles, -360, 360), _range("scales", scales, 1 / 16, 16)
        self.bounds = np.array([(0, self.shape[1] - 1), (0, self.shape[0] - 1), turns, sizes])
        radius, typical = math.sqrt(mask.sum()) / 2, math.sqrt(sizes[0] * sizes[1])
        self.radius = np.array([radius * typical / 5] * 2 + [12, typical / 8])
        mean, gain = part[mask].mean(), CONTRAST / part[mask].std()
        blurs = [max(radius * share, 0.6) for share in BLURS]
        pairs = np.stack([_pairs((part - mean) * gain, mask, blur) for blur in blurs])
        reach = math.hypot(*part.shape) / 2 * sizes[1]
        blurs = [blur * typical for blur in blurs]
        self.scene = _scene((picture - mean) * gain, blurs, reach, pairs, self.bounds)

    def __repr__(self) -> str:
        sizes = (f"{width} x {height}" for height, width in (self.template_shape, self.shape))
        return "<ImageSearch: {} in {}>".format(*sizes)

    def evaluate(self, solution: Any) -> float:
        scene, pose = self.scene, poses.pose_of(self.scene, *self.check(solution).tolist())
        u, v, other_u, other_v, difference, _, strictness = scene.pairs[0].T.astype(np.int64)
        one, other = (
            scene.pixels[poses.pixel(scene, pose, 0, *point)].astype(np.int64)
            for point in ((u, v), (other_u, other_v))
        )
        errors = np.abs(one - other - difference) * strictness >> 16
        return float((np.maximum(1 - errors / poses.AGREEMENT, 0) ** 2).mean())

    def verdict(self, value: float) -> bool | None:
        return value >= MATCH

    def labelled(self, solution: np.ndarray) -> Any:
        return dict(zip(("x", "y", "angle", "scale"), solution.tolist(), strict=True))

    def corners(self, solution: Any) -> np.ndarray:
        """The x and y of the template's corners in the image, clockwise from its top left."""
        x, y, angle, scale = self.check(solution)
        signs = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
        points = signs.real * self.template_shape[1] + 1j * signs.imag * self.template_shape[0]
        points = x + 1j * y + points * scale * np.exp(-1j * np.radians(angle))
        return np.column_stack([points.real, points.imag])


def _range(name: str, given: Any, least: float, most: float) -> tuple[float, float]:
    ends = as_numbers(given, name).astype(np.float64)
    ends = ends if ends.ndim else np.repeat(ends, 2)
    if ends.shape != (2,) or not least <= ends[0] <= ends[1] <= most:
        raise ValueError(f"{name} must be (least, greatest), within {least:g} and {most:g}")
    return ends[0], ends[1]


def _grey(array: np.ndarray, name: str, other: np.ndarray) -> np.ndarray:
    if (
        array.ndim < 2
        or array.shape[2:] not in ((), (1,), (3,), (4,))
        or array.dtype.kind not in "biuf"
    ):
        raise ValueError(f"the {name} must be rows of grey, RGB or RGBA pixels, not {array.shape}")
    if not 0 < array.shape[0] * array.shape[1] <= MOST_PIXELS:
        raise ValueError(f"the {name} must have from 1 to {MOST_PIXELS:,} pixels")
    grey = array.astype(np.float32)
    if array.ndim == 3:
        grey = grey[..., 0] if array.shape[2] == 1 else grey[..., :3] @ LUMA
    require_finite(grey, name)
    # White is an unsigned type's greatest value, and 1 among floats, unless they go far beyond it.
    comparable = other.dtype.kind in "ub" or (other.dtype.kind == "f" and other.max(initial=0) < 4)
    return grey / np.iinfo(array.dtype).max if array.dtype.kind == "u" and comparable else grey


def _pairs(template: np.ndarray, mask: np.ndarray, blur: float) -> np.ndarray:
    """Points from all over the template, each with the most different of a few points nearby."""
    from scipy.ndimage import gaussian_filter

    cover = gaussian_filter(mask.astype(np.float32), blur, mode="constant")
    smooth = gaussian_filter(template * mask, blur, mode="constant") / np.maximum(cover, 1e-6)
    inner = mask & (cover >= min(0.85, np.median(cover[mask])))
    random, points = np.random.default_rng(0), np.argwhere(inner)
    firsts = points[random.integers(len(points), size=3 * PAIRS // 2)]
    others = firsts + np.rint(random.normal(0, 2 * blur, (8, *firsts.shape))).astype(np.int64)
    others = np.clip(others, 0, np.array(mask.shape) - 1)
    rows, columns = others[..., 0], others[..., 1]
    differences = (smooth[*firsts.T] - smooth[rows, columns]) * inner[rows, columns]
    chosen = np.abs(differences).argmax(axis=0), np.arange(len(firsts))
    kept = np.sort(np.argsort(-np.abs(differences[chosen]), kind="stable")[:PAIRS])
    ends = np.hstack([firsts[:, ::-1], others[chosen][:, ::-1]])[kept]
    doubled = 2 * ends - np.tile(mask.shape[::-1], 2) + 1  # In half pixels, from the centre.
    difference = np.clip(np.rint(differences[chosen][kept]), -8000, 8000)
    tolerance = np.abs(difference) // 2 + 4
    strictness = (poses.AGREEMENT << 16) // tolerance
    return np.column_stack([doubled, difference, tolerance, strictness]).astype(np.int32)


def _scene(
    image: np.ndarray, blurs: list[float], reach: float, pairs: np.ndarray, bounds: np.ndarray
) -> poses.Scene:
    """Each level is blurred from the last, and has as few pixels as its blur allows."""
    from scipy.ndimage import gaussian_filter

    shifts = [max(int(math.log2(blur * 1.25)), 0) for blur in blurs]
    margin = (int(reach) >> shifts[-1]) + 3 + poses.ROWS << shifts[-1]
    parts: list[np.ndarray] = []
    levels, shift, blurred = [], 0, 0.0
    for blur, wanted in zip(blurs, shifts, strict=True):
        image = gaussian_filter(image, math.sqrt(blur**2 - blurred**2) / 2**shift, truncate=2.5)
        image, shift, blurred = image[:: 1 << wanted - shift, :: 1 << wanted - shift], wanted, blur
        whole = np.pad(
            np.clip(np.rint(image), -16000, 16000).astype(np.int16), margin >> shift, "edge"
        )
        levels.append((sum(map(len, parts)), whole.shape[1], shift))
        parts.append(whole.ravel())
    turns = np.arange(poses.TURN) * (2 * np.pi / poses.TURN)
    directions = np.rint(np.column_stack([np.cos(turns), np.sin(turns)]) * 2 ** (poses.BITS - 1))
    pixels = np.concatenate([*parts, np.zeros(LANES, np.int16)])
    box = np.stack([bounds[:, 0], np.ptp(bounds, axis=1)])
    return poses.Scene(pixels, np.array(levels), margin, pairs, directions, box)
