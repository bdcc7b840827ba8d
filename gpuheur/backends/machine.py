"""The cores and memory that this process may use, within its container's limits."""

import math
import os
from functools import cache
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(min(allowed or 1, _quota(CGROUP)))


@cache
def _quota(folder: Path) -> float:
    version_1 = folder / "cpu/cpu.cfs_quota_us", folder / "cpu/cpu.cfs_period_us"
    quota = _numbers(folder / "cpu.max") or [n for path in version_1 for n in _numbers(path)]
    return math.ceil(quota[0] / quota[1]) if len(quota) == 2 else math.inf


def free_bytes() -> int:
    limit = _numbers(CGROUP / "memory.max") or _numbers(CGROUP / "memory/memory.limit_in_bytes")
    used = psutil.Process().memory_info().rss
    return min([psutil.virtual_memory().available, *(most - used for most in limit)])


def _numbers(path: Path) -> list[int]:
    """A control file's numbers; none where it is missing or says that there is no limit."""
    try:
        words = path.read_text().split()
    except OSError:
        return []
    return [int(word) for word in words] if all(map(str.isdigit, words)) else []
