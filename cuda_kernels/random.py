"""Counter-based random numbers: each is a pure function of seed, member, step and a counter."""

from typing import Any

import numpy as np

from .primitives import int64

Bits = np.uint64

NOISE_BITS = 16
"""A noise table holds 2**NOISE_BITS exponential variates; see gpuheur.layouts.noise."""

START = -1
"""The step that keys a member's starting state."""


def mix(bits: Bits) -> Bits:
    """SplitMix64's finaliser (Steele, Lea and Flood)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def draw(key: Any, counter: Any) -> Bits:
    """64 random bits, which also serve as the key of a new stream."""
    return mix(np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15))


def stream(seed: Any, member: Any, step: Any) -> Bits:
    """The key for one member's draws in one step."""
    return draw(draw(draw(seed, 0), member), step)


def below(bits: Bits, limit: Any) -> int:
    """A uniform integer in [0, limit), from the low 32 bits."""
    return int64((np.uint64(np.uint32(bits)) * np.uint64(np.uint32(limit))) >> np.uint64(32))


def field(bits: Bits, shift: int, width: int) -> int:
    """The `width` bits that start at bit `shift`."""
    return int64(bits >> np.uint64(shift)) & ((1 << width) - 1)


def noise_index(key: Bits, counter: Any) -> np.uint32:
    """A random place in the noise table, by a hash that needs only 32-bit arithmetic."""
    bits = np.uint32((np.uint32(key) + np.uint32(counter)) * np.uint32(0x9E3779B1))
    bits = np.uint32(bits ^ (bits >> np.uint32(15)) ^ (key >> np.uint64(32)))
    return np.uint32(np.uint32(bits * np.uint32(0x85EBCA6B)) >> np.uint32(32 - NOISE_BITS))


def uniform(bits: Bits) -> float:
    """In (0, 1), from the low 48 bits."""
    return (field(bits, 0, 48) + 0.5) * 2.0**-48
