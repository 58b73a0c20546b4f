"""Run a serial kernel over slices on a pool of threads.

Numba's own `parallel=True` kills forked children, and aborts when two threads call it.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

MAX_THREADS = 256
# Below this, handing a slice to another thread costs more than running it.
MIN_ROWS_PER_THREAD = 1024


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="sevens")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def run_sliced(
    function: Callable[..., None],
    rows: int,
    threads: int,
    *arguments: Any,
    min_rows: int = MIN_ROWS_PER_THREAD,
) -> None:
    """Call `function(start, stop, *arguments)` on slices that cover `range(rows)`."""
    slices = min(threads, rows // min_rows)
    if slices <= 1:
        function(0, rows, *arguments)
        return
    edges = [rows * part // slices for part in range(slices + 1)]
    others = [
        _pool().submit(function, edges[part], edges[part + 1], *arguments)
        for part in range(1, slices)
    ]
    try:
        function(0, edges[1], *arguments)
    finally:
        for other in others:
            other.result()
