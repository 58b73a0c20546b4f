"""How many cores the games may use."""

import contextlib
import contextvars
import os
from collections.abc import Iterator

MAX_THREADS = 256

_limit: contextvars.ContextVar[int | None] = contextvars.ContextVar("threads", default=None)


def threads_asked_for() -> int | None:
    """The present `thread_limit`, or else OMP_NUM_THREADS, by which clusters share out cores."""
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    from_environment = min(int(outermost), MAX_THREADS) if outermost.isdecimal() else None
    return _limit.get() or from_environment or None


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, threads_asked_for() or MAX_THREADS)


@contextlib.contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    """Batches that are made inside use at most so many threads by default."""
    token = _limit.set(threads or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)
