"""Where should a radio mast stand? A partial test asks whether one home can see it."""

import numpy as np

import gpuheur as gh

SIDE, HOMES, MAST, REACH = 100, 400, 12.0, 45.0
random = np.random.default_rng(0)
rows, columns = np.indices((SIDE, SIDE))
hills = random.uniform((0, 0, 8, 5), (SIDE, SIDE, 20, 30), (9, 4))
ground = sum(h * np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / w**2) for y, x, w, h in hills)
homes = random.normal(SIDE / 2, SIDE / 7, (HOMES, 2)).clip(0, SIDE - 1)


def in_sight(site, home, data):
    ground, homes = data
    y, x = site // SIDE, site % SIDE
    dy, dx = homes[home, 0] - y, homes[home, 1] - x
    top, roof = ground[y, x] + MAST, ground[int(y + dy), int(x + dx)] + 2
    for step in range(1, 16):
        share = step / 16
        if ground[int(y + share * dy), int(x + share * dx)] > top + share * (roof - top):
            return False
    return dy * dy + dx * dx < REACH * REACH


problem = gh.HypothesisSearch(in_sight, SIDE * SIDE, tests=HOMES, data=(ground, homes))
result = gh.solve(problem, seed=0)
print(f"A mast at {divmod(result.solution, SIDE)} serves {result.value} of {HOMES} homes.")
