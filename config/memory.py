"""How much of the machine's memory the models may take, unless the operator says."""

from contextlib import suppress
from pathlib import Path

MOST_MB = 8192
# The limit of the container, if this is one, in control groups of version 2 and 1.
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def default_cache_mb() -> int:
    """A third: the rest is for the bot itself, for models while they are built, and for jobs."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # "max" is no limit.
            limits.append(int(path.read_text()))
    return min(min(limits) // 3 >> 20, MOST_MB)
