"""The cores and memory that this process may use, within its container's limits."""

import math
import os
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = allowed or 1
    quota = _numbers("cpu.max") or _numbers("cpu/cpu.cfs_quota_us") + _numbers(
        "cpu/cpu.cfs_period_us"
    )
    return min(count, math.ceil(quota[0] / quota[1])) if len(quota) == 2 else count


def free_bytes() -> int:
    limit = _numbers("memory.max") or _numbers("memory/memory.limit_in_bytes")
    used = psutil.Process().memory_info().rss
    return min([psutil.virtual_memory().available, *(most - used for most in limit)])


def _numbers(name: str) -> list[int]:
    """A control file's numbers; none where it is missing or says that there is no limit."""
    try:
        words = (CGROUP / name).read_text().split()
    except OSError:
        return []
    return [int(word) for word in words] if all(map(str.isdigit, words)) else []
