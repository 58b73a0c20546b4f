"""The plays that a hand allows. They are kept as sets, so a step need not go through the cards."""

import numpy as np

from sevens.engine.instructions import lowest_bit
from sevens.engine.jit import kernel
from sevens.engine.lanes import lanes_from, put
from sevens.engine.records import NO_MOVE, Masks, Record
from sevens.games.luckless_seven.records import PLAYS_PER_WORD
from sevens.games.luckless_seven.value_sets import bit_of, only, values_up_to

BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.int8)


@kernel
def add_card(rules: Record, own: Record, kind: int) -> None:
    own.hand[kind] += 1
    if own.hand[kind] == 1:
        own.play_count += rules.first_play[kind + 1] - rules.first_play[kind]
        own.values |= rules.kind_values[kind]
        for word in range(rules.play_words):
            own.plays[word] |= rules.kind_plays[kind, word]


@kernel
def remove_card(rules: Record, own: Record, kind: int) -> None:
    own.hand[kind] -= 1
    if own.hand[kind] == 0:
        end = int(rules.first_play[kind + 1])
        ways = end - int(rules.first_play[kind])
        own.play_count -= ways
        for word in range(rules.play_words):
            own.plays[word] ^= rules.kind_plays[kind, word]
        for action in (end - ways, end - 1):  # a value stays if another card can play it
            value, others = int(rules.action_value[action]), 0
            for word in range(rules.play_words):
                others |= own.plays[word] & rules.value_plays[bit_of(value), word]
            own.values &= ~(only(value) * (others == 0))


@kernel
def play_after(own: Record, action: int) -> int:
    """The hand's next play, of which there must be one. The first comes after STAND."""
    word, place = action // PLAYS_PER_WORD, action % PLAYS_PER_WORD
    later = int(own.plays[word]) & -2 << place
    while later == 0:
        word += 1
        later = int(own.plays[word])
    return word * PLAYS_PER_WORD + lowest_bit(later)


@kernel
def highest_safe_play(rules: Record, own: Record, total: int) -> int:
    """The first play that gives the highest total not over the target, or NO_MOVE."""
    safe = int(own.values) & values_up_to(int(rules.target) - total)
    for word in range(rules.play_words if safe else 0):
        plays = int(own.plays[word] & rules.value_plays[lowest_bit(safe), word])
        if plays:
            return word * PLAYS_PER_WORD + lowest_bit(plays)
    return NO_MOVE


@kernel
def write_plays(rules: Record, own: Record, allowed: bool, mask: Masks) -> None:
    """Set the mask up to the picks, eight actions at a time while they fit."""
    for word in range(rules.play_words):
        plays, start = int(own.plays[word]) * allowed, word * PLAYS_PER_WORD
        count = min(int(rules.first_pick) - start, PLAYS_PER_WORD)
        for place in range(0, count - 7, 8):
            put(mask, start + place, lanes_from(BITS_OF_BYTE, 8 * (plays >> place & 255), 8))
        for place in range(count - count % 8, count):
            mask[start + place] = plays >> place & 1
