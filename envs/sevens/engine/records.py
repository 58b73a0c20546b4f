"""The constants and fixed-size records that all games share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Kernels see a record's fields as attributes, which no static type describes.
Record = Any
Records = NDArray[Any]
Floats = NDArray[np.float32]
Masks = NDArray[np.int8]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

CHANCE = -1
OVER = -2
NOBODY = -1
NO_MOVE = -1
MAX_SEATS = 8
MAX_OUTCOMES = 80  # of one chance move
CACHE_LINE = 64
LANES = 32  # the kinds of card that a draw looks through at once

BASELINES = ("random", "threshold", "heuristic")
RANDOM, THRESHOLD, HEURISTIC = range(3)
NOT_COMPILED = -1

MAX_PLAYERS = 256
# What a game waits for, other than a player in the roster. The caller's moves come through `step`.
CALLER, FINISHED, LOG_FULL = -1, -2, -3

# The bits of a single step's status.
TERMINATED, TRUNCATED, ILLEGAL, UNSETTLED = 1, 2, 4, 8


def record(**fields: Any) -> np.dtype[Any]:
    """A record type. A field is a type, or a (type, shape) pair."""
    # np.record, unlike np.void, has fields as attributes when kernels run uncompiled,
    # except for those that one of its own attributes hides.
    if hidden := [name for name in fields if hasattr(np.record, name)]:
        raise TypeError(f"np.record's own attributes would hide the fields {hidden}")
    return np.dtype((np.record, _aligned(fields)))


def _aligned(fields: dict[str, Any]) -> np.dtype[Any]:
    """Wrapping a type in np.record forgets its alignment, so nested records are unwrapped."""
    members = []
    for name, field in fields.items():
        member = np.dtype(field)
        base = member.base
        if base.names:
            base = _aligned({inner: base[inner] for inner in base.names})
        members.append((name, base, member.shape))
    return np.dtype(members, align=True)


def slot_record(game: np.dtype[Any]) -> np.dtype[Any]:
    """One game in a batch, with what the engine tracks about it."""
    return record(
        stream=np.int64,  # from the seed and the slot's index
        episode=np.int64,
        key=np.int64,  # from stream and episode: the root of this game's random numbers
        decisions=np.int32,
        steps=np.int32,  # the caller's decisions
        seat=np.int16,  # the learner's
        cut_short=np.bool_,  # by a step limit
        reported=np.bool_,  # the caller has been told that the game is over
        players=(np.int16, MAX_SEATS),  # for each seat, CALLER or an index into the roster
        paid=(np.int32, MAX_SEATS),  # the part of each return already given as rewards
        game=game,
    )


def busy_lines(game: np.dtype[Any], seldom_used: Iterable[str]) -> tuple[int, ...]:
    """The offsets of a slot's cache lines, less those that hold only these private fields."""
    slot = np.zeros(1, slot_record(game))
    for name in seldom_used:
        slot["game"]["private"][name] = -1
    busy_bytes = np.flatnonzero(slot.view(np.uint8) == 0)
    return tuple(np.unique(busy_bytes - busy_bytes % CACHE_LINE).tolist())


def setup_record(rules: np.dtype[Any], game: np.dtype[Any]) -> np.dtype[Any]:
    """All that the games of a batch have in common."""
    return record(
        max_moves=np.int32,
        max_steps=np.int32,
        learner_seat=np.int32,  # NOBODY draws one each episode
        roster_size=np.int32,  # 0 leaves every seat to the caller
        rules=rules,
        start=game,
        baseline=(np.int8, MAX_PLAYERS),  # for each player in the roster, or NOT_COMPILED
        cumulative_weight=(np.float64, MAX_PLAYERS),
    )


def copy_records(records: Records) -> Records:
    """A copy as plain bytes: NumPy's own goes field by field, a hundred times slower."""
    return records.view(np.uint8).copy().view(records.dtype)


def take_records(records: Records, rows: Ints) -> Records:
    """`records[rows]`, copied as plain bytes."""
    as_bytes = records.view(np.uint8).reshape(len(records), records.dtype.itemsize)
    return as_bytes[rows].reshape(-1).view(records.dtype)
