"""Locate a robot from its ranges to beacons, although a quarter of the readings are echoes."""

import math

import numpy as np

import gpuheur as gh

random = np.random.default_rng(0)
beacons, truth = random.uniform(0, 50, (40, 2)), np.array([31.4, 12.7])
ranges = np.hypot(*(beacons - truth).T) + random.normal(0, 0.1, 40)
ranges[:10] += random.uniform(2, 20, 10)


def agrees(place, reading):
    expected = math.hypot(place[0] - beacons[reading, 0], place[1] - beacons[reading, 1])
    return abs(expected - ranges[reading]) < 0.3


problem = gh.HypothesisSearch(agrees, [(0, 50), (0, 50)], tests=len(ranges), resolution=0.2)
result = gh.solve(problem, seed=0)
print(f"The robot is at {result.solution.round(2)}; {result.value} readings agree.")
