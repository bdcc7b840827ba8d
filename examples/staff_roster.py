"""A staff roster: wishes to meet, under several hard rules. Bit p * DAYS + d puts p on day d."""

import numpy as np

import gpuheur as gh

PEOPLE, DAYS, NEEDED, MOST_DAYS, MOST_IN_A_ROW = 6, 14, 3, 8, 3
DISLIKE = np.random.default_rng(0).integers(0, 10, PEOPLE * DAYS)


def grumbling(x):
    total = 0
    for i in range(len(x)):
        total += x[i] * DISLIKE[i]
    return total


def uncovered(x):
    missing = 0
    for day in range(DAYS):
        present = 0
        for person in range(PEOPLE):
            present += x[person * DAYS + day]
        missing += max(NEEDED - present, 0)
    return missing


def overworked(x):
    excess = 0
    for person in range(PEOPLE):
        days, run = 0, 0
        for day in range(DAYS):
            works = x[person * DAYS + day]
            days, run = days + works, (run + 1) * works
            excess += run > MOST_IN_A_ROW
        excess += max(days - MOST_DAYS, 0)
    return excess


problem = gh.Bitstring(grumbling, PEOPLE * DAYS, constraints=[uncovered, overworked])
result = gh.solve(problem, steps=5000, seed=0)
print(f"Feasible: {result.feasible}. Grumbling: {result.value}.")
for row in result.solution.reshape(PEOPLE, DAYS):
    print("".join(".X"[works] for works in row))
