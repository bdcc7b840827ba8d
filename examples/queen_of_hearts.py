"""Three agents look for the queen of hearts among five cards. Each checks only a suit or a rank."""

import numpy as np

import gpuheur as gh

NAMES = ["queen of spades", "two of hearts", "queen of hearts", "nine of clubs", "king of hearts"]
CARDS = np.array([["queen" in name, "hearts" in name] for name in NAMES])


def looks_right(card, feature):
    return CARDS[card, feature]


# They stop once all three have been active for a while: at a wrong card, that is a run of luck.
until_all_are_active = gh.StochasticDiffusion(halting="weak", minimum=1, stable=6, coverage=0)
problem = gh.HypothesisSearch(looks_right, len(NAMES), tests=2)
result = gh.solve(problem, until_all_are_active, population=3, seed=0)
print(f"The {NAMES[result.solution]}, after {result.steps} steps.")
