"""Share a batch's rows among threads that each run one serial kernel.

Numba's own `parallel=True` kills forked children, and aborts when two threads call it.
"""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sevens.engine.helpers import call_with_helpers
from sevens.engine.instructions import fetch_and_add
from sevens.engine.jit import COMPILED, kernel
from sevens.engine.records import CACHE_LINE, Ints

MAX_THREADS = 256
# Below this, waking another thread costs more than it saves.
MIN_ROWS_PER_THREAD = 1024
ROWS_PER_CLAIM = 32


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


class Share(NamedTuple):
    """One thread's view of the work. Each thread has a part of the rows as its home."""

    claimed: Ints  # how many rows of each part, a cache line apart
    home: int
    rows: int


@kernel
def claim(share: Share) -> tuple[int, int]:
    """The start and stop of a few rows that no other thread has; equal when none are left.

    A thread starts at home, where its cache is warm, and then helps those that are behind.
    """
    parts = len(share.claimed)
    for step in range(parts):
        part = (share.home + step) % parts
        first, end = part * share.rows // parts, (part + 1) * share.rows // parts
        if first + share.claimed[part, 0] < end:
            start = first + fetch_and_add(share.claimed[part], ROWS_PER_CLAIM)
            if start < end:
                return start, min(start + ROWS_PER_CLAIM, end)
    return 0, 0


def run_shared(
    function: Callable[..., None],
    rows: int,
    threads: int,
    *arguments: Any,
    min_rows: int = MIN_ROWS_PER_THREAD,
) -> None:
    """Call `function(share, *arguments)` on each thread; it claims rows until none are left."""
    parts = max(min(threads, rows // min_rows), 1) if COMPILED else 1
    claimed = np.zeros((parts, 2 * CACHE_LINE // 8), np.int64)
    if parts == 1:
        function(Share(claimed, 0, rows), *arguments)
    else:
        calls = [(Share(claimed, home, rows), *arguments) for home in range(parts)]
        call_with_helpers(function, calls[0], calls[1:])
