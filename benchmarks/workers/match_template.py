"""OpenCV's matchTemplate over a grid of angles and scales, with the poses dealt out to threads."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import cv2
import numpy as np


def detail(picture: np.ndarray) -> np.ndarray:
    """A soft-limited band-pass. Under occlusion it locates more templates than plain shades do."""
    fine, coarse = (cv2.GaussianBlur(picture.astype(np.float32), (0, 0), blur) for blur in (1, 2))
    return np.tanh((fine - coarse) / 2)


def match(image: np.ndarray, template: np.ndarray, pose: tuple[float, float]) -> list[float]:
    """The turned template is cut to a square within it, since a mask is several times as slow."""
    angle, scale = pose
    turn = np.radians(angle)
    side = int(len(template) * scale / (abs(np.cos(turn)) + abs(np.sin(turn))))
    centre = (len(template) - 1) / 2
    matrix = cv2.getRotationMatrix2D((centre, centre), angle, scale)
    matrix[:, 2] += (side - 1) / 2 - centre
    turned = cv2.warpAffine(template, matrix, (side, side))
    _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(image, turned, cv2.TM_CCOEFF_NORMED))
    return [score, x + (side - 1) / 2, y + (side - 1) / 2, angle, scale]


if __name__ == "__main__":
    arrays = np.load(sys.argv[1])
    cv2.setNumThreads(1)
    for job in json.loads(sys.argv[2]):
        angles = np.linspace(-180, 180, job["angles"], endpoint=False)
        scales = np.geomspace(job["range"][0], job["range"][1], 2 * job["scales"] + 1)[1::2]
        image, template = (arrays[f"{name}{job['trial']}"] for name in ("image", "template"))
        start = time.perf_counter()
        work = partial(match, detail(image), detail(template))
        with ThreadPoolExecutor(job["cores"]) as pool:
            best = max(pool.map(work, product(angles, scales)))
        seconds, version = time.perf_counter() - start, f"OpenCV {cv2.__version__}"
        print(json.dumps({"solutions": [best[1:]], "seconds": seconds, "version": version}))
