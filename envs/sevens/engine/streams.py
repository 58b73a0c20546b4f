"""Counter-based random numbers: each is a hash of a key and a position, with no state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens.engine.jit import COMPILED, kernel
from sevens.engine.lanes import lanes_from, put, running_sums, sum_of
from sevens.engine.records import LANES, Ints

BITS = 2**63 - 1

# Compiled, signed overflow is undefined; uncompiled, NumPy warns of unsigned overflow.
_word: Any = np.uint64 if COMPILED else int
_signed: Any = np.int64 if COMPILED else int
_WORD_MASK = _word(2**64 - 1)
_GOLDEN = _word(0x9E3779B97F4A7C15)
_FIRST_MIX = _word(0xBF58476D1CE4E5B9)
_SECOND_MIX = _word(0x94D049BB133111EB)

_ONE_HOT = (np.arange(2 * LANES) == LANES).view(np.int8)

# Where each purpose's positions start, under a game's key.
CARDS, CHOICES, SEATING = 0, 1 << 60, 2 << 60


@kernel
def branch(key: int, position: int) -> int:
    """63 random bits for a position under a key, themselves good as a key (SplitMix64)."""
    bits = (_word(key) + (_word(position) + _word(1)) * _GOLDEN) & _WORD_MASK
    bits = ((bits ^ (bits >> _word(30))) * _FIRST_MIX) & _WORD_MASK
    bits = ((bits ^ (bits >> _word(27))) * _SECOND_MIX) & _WORD_MASK
    return _signed((bits ^ (bits >> _word(31))) >> _word(1))  # type: ignore[no-any-return]


@kernel
def below(bits: int, limit: int) -> int:
    """A uniform whole number in 0..limit-1, for a limit far under 2**31."""
    return ((int(bits) >> 31) * int(limit)) >> 32


@kernel
def draw_from(copies: Ints, cards: int, bits: int) -> int:
    """The kind of a card drawn from `cards` cards, given the copies of each kind.

    The list of kinds is padded to a multiple of LANES.
    """
    position = below(bits, cards)
    for first in range(0, len(copies), LANES):
        some = lanes_from(copies, first, LANES)
        passed = sum_of(running_sums(some) <= position)
        if passed < LANES or first + LANES == len(copies):
            break
        position -= sum_of(some)
    return first + passed


@kernel
def take_from(copies: Ints, kind: int) -> None:
    """`copies[kind] -= 1`, stored in whole lanes: reading them after a narrower store is slow."""
    first = kind & -LANES
    taken = lanes_from(_ONE_HOT, LANES - (kind - first), LANES)
    put(copies, first, lanes_from(copies, first, LANES) - taken)


@kernel
def uniform(bits: int) -> float:
    """A uniform number in [0, 1)."""
    return (int(bits) >> 10) / 2.0**53


@kernel
def fill_streams(seeds: Ints, indexes: Ints, streams: Ints) -> None:
    for row in range(len(streams)):
        streams[row] = branch(branch(branch(0, 0), seeds[row]), indexes[row])


@kernel
def sample_columns(weights: NDArray[Any], points: NDArray[np.float64], drawn: Ints) -> None:
    """For each row, the column under a uniform point; never one of weight 0."""
    for row in range(len(weights)):
        total = 0.0
        for weight in weights[row]:
            total += float(weight)
        remaining = points[row] * total
        drawn[row] = 0
        for column in range(weights.shape[1]):
            if weights[row, column] > 0:
                drawn[row] = column
                remaining -= float(weights[row, column])
                if remaining < 0:
                    break
