"""Random legal actions for a batch. It is compiled, as Pgx's sampler is, and has no branches."""

import functools

import numba
import numpy as np
from numba import uint64

from sevens.engine.streams import below, branch, draw_from

EACH_BYTE, HIGH_BITS = uint64(0x0101010101010101), uint64(0x8080808080808080)
NTH_SET_BIT = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype("u1")


def random_legal(masks, key):
    """`key` seeds the draws."""
    if masks.shape[1] < 8:
        return narrow_sampler(masks.shape[1])(masks, key)
    word_at_byte = np.ndarray(masks.size - 7, "<u8", masks, strides=1)
    return sampler(masks.shape[1])(word_at_byte, len(masks), key)


@functools.cache
def narrow_sampler(width):
    @numba.njit
    def sample(masks, key):
        actions = np.empty(len(masks), np.int64)
        for game in range(len(masks)):
            legal = 0
            for action in range(width):
                legal += masks[game, action]
            actions[game] = draw_from(masks[game], width, legal, branch(key, game))
        return actions

    return sample


@functools.cache
def sampler(width):
    """Each mask is read as rows of eight actions. The draw finds a column, then a row within it."""
    assert 8 <= width <= 64

    @numba.njit
    def sample(word_at_byte, games, key):
        actions = np.empty(games, np.int64)
        for game in range(games):
            rows_by_column = legal_by_column = uint64(0)
            for first in range(0, width, 8):
                past_end = max(first + 8 - width, 0)
                row = word_at_byte[uint64(game * width + first - past_end)] >> 8 * past_end
                rows_by_column |= row << first // 8
                legal_by_column += row
            up_to_column = legal_by_column * EACH_BYTE
            nth = uint64(below(branch(key, game), up_to_column >> 56))
            passed = ((nth * EACH_BYTE | HIGH_BITS) - up_to_column) & HIGH_BITS
            column = (passed >> 7) * EACH_BYTE >> 56
            nth -= up_to_column << 8 >> (column << 3) & uint64(255)
            rows = rows_by_column >> (column << 3) & uint64(255)
            actions[game] = (NTH_SET_BIT[rows, nth] << 3) + column
        return actions

    return sample
