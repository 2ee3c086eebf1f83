"""The cores and the memory that this process may use, within any container's limits."""

import math
import os
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import psutil

_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
_FRESH_SECONDS = 0.02
_NO_LIMIT = 2**60


def count_cores() -> int:
    """Return the cores that the process may run on, or its CPU quota, rounded up, if less."""
    has_affinity = hasattr(os, "sched_getaffinity")
    n_cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min([n_cores, *_cpu_quotas(_CGROUPS, _OWN_CGROUPS)])


def free_memory() -> int:
    """Return the bytes that this process could still use."""
    rooms = [_available_memory(time.monotonic() // _FRESH_SECONDS)]
    for limit, stat_file, used_key in _memory_limits(_CGROUPS, _OWN_CGROUPS):
        # Only the memory of processes counts as used, since cached files give way.
        used = dict(row.split() for row in _read(stat_file).splitlines())
        rooms.append(limit - int(used.get(used_key, 0)))
    return max(0, min(rooms))


@lru_cache(maxsize=1)
def _available_memory(_moment: float) -> int:
    """Ask the system once for each moment, since a short job asks several times."""
    return int(psutil.virtual_memory().available)


@cache
def _cpu_quotas(root: Path, own_groups: Path) -> list[int]:
    quotas = []
    for folder, is_version_2 in _control_groups(root, own_groups, "cpu"):
        names = ["cpu.max"] if is_version_2 else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        words = " ".join(_read(folder / name) for name in names).split()
        # No limit is written as "max" or as -1.
        if len(words) == 2 and all(map(str.isdigit, words)):
            quotas.append(math.ceil(int(words[0]) / int(words[1])))
    return quotas


@cache
def _memory_limits(root: Path, own_groups: Path) -> list[tuple[int, Path, str]]:
    """Return each limit, with the file and the key that give its use."""
    limits = []
    for folder, is_version_2 in _control_groups(root, own_groups, "memory"):
        name, key = (
            ("memory.max", "anon") if is_version_2 else ("memory.limit_in_bytes", "total_rss")
        )
        limit = _read(folder / name).strip()
        if limit.isdigit() and int(limit) < _NO_LIMIT:
            limits.append((int(limit), folder / "memory.stat", key))
    return limits


def _control_groups(root: Path, own_groups: Path, controller: str) -> Iterator[tuple[Path, bool]]:
    """Yield the folder of the process's Linux control group and of each above it.

    With each comes whether it is of version 2, which names no controller.
    """
    for line in _read(own_groups).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount, group = root / controller if controllers else root, Path(name.lstrip("/"))
            yield from ((mount / part, not controllers) for part in (group, *group.parents))


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
