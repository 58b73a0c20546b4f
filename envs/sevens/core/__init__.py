"""What every game shares: its interface and registry, `Rules`, `State`, the batch and players.

The names here are the engine's types and limits, for code that has no business with its kernels.
"""

from sevens.engine.cores import MAX_THREADS, available_cores, thread_limit, threads_asked_for
from sevens.engine.records import (
    BASELINES,
    CALLER,
    CHANCE,
    HEURISTIC,
    MAX_SEATS,
    OBSERVATIONS,
    OVER,
    RANDOM,
    Flags,
    Floats,
    Ints,
    Masks,
    Reals,
)

__all__ = [
    "BASELINES",
    "CALLER",
    "CHANCE",
    "HEURISTIC",
    "MAX_SEATS",
    "MAX_THREADS",
    "OBSERVATIONS",
    "OVER",
    "RANDOM",
    "Flags",
    "Floats",
    "Ints",
    "Masks",
    "Reals",
    "available_cores",
    "thread_limit",
    "threads_asked_for",
]
