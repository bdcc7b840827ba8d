"""A curve fit with no starting guess: a damped wave, whose frequency has many false minima."""

import numpy as np

import gpuheur as gh


def wave(t, p):
    return p[0] * np.exp(-p[1] * t) * np.cos(p[2] * t + p[3])


def squared_error(p, data):
    times, readings = data
    total = 0.0
    for i in range(len(times)):
        total += (wave(times[i], p) - readings[i]) ** 2
    return total


truth, times = np.array([2.0, 0.3, 17.0, 1.0]), np.linspace(0, 6, 100)
readings = wave(times, truth) + np.random.default_rng(0).normal(0, 0.02, len(times))

bounds = [(0, 10), (0, 2), (0, 40), (-np.pi, np.pi)]
result = gh.solve(gh.Continuous(squared_error, bounds, data=(times, readings)), seed=0)
print("Amplitude, damping, frequency and phase:", result.solution.round(2))
