"""The kernels that run games. `jit.specialise` makes a copy of this module for each game.

Entry points take `setups`, an array of one record, as Numba calls with arrays fastest.
A log with no columns turns logging off.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sevens.engine.instructions import opaque, prefetch
from sevens.engine.jit import bound_game, kernel
from sevens.engine.records import (
    CACHE_LINE,
    CALLER,
    CHANCE,
    FINISHED,
    ILLEGAL,
    LOG_FULL,
    NO_MOVE,
    NOBODY,
    NOT_COMPILED,
    OVER,
    RANDOM,
    TERMINATED,
    TRUNCATED,
    UNSETTLED,
    Flags,
    Floats,
    Ints,
    Masks,
    Record,
    Records,
    busy_lines,
)
from sevens.engine.streams import CARDS, CHOICES, SEATING, below, branch, uniform
from sevens.engine.threads import Share, claim

if TYPE_CHECKING:
    from sevens.games import Game

game: "Game" = bound_game(__name__)
BUSY_LINES = busy_lines(game.GAME, game.SELDOM_USED) if game else ()
FOUR_LINES, FLOAT_BYTES = tuple(range(0, 4 * CACHE_LINE, CACHE_LINE)), 4
ROWS_AHEAD = 6  # whose memory is fetched while this one is played
FIXED_RULES: Records | None = getattr(game, "FIXED_RULES", None)  # see `jit.with_fixed_rules`


@kernel
def rules_of(setup: Record) -> Record:
    return setup.rules if FIXED_RULES is None else FIXED_RULES[0]


@kernel
def draw_card(rules: Record, slot: Record) -> int:
    """The outcome of the chance move now due, from the game's own random numbers."""
    bits = branch(slot.key, CARDS + game.draw_label(slot.game.public))
    return game.draw_outcome(rules, slot.game, bits)


@kernel
def choice_bits(slot: Record) -> int:
    """The random bits for the decision now due."""
    return branch(slot.key, CHOICES + int(slot.decisions))


@kernel
def waiting_for(slot: Record, log: Ints) -> int:
    """Who must move next in a game that chance has finished with."""
    if slot.game.public.actor == OVER or slot.cut_short:
        return FINISHED
    if 0 < len(log) <= slot.decisions:
        return LOG_FULL
    return int(slot.players[slot.game.public.actor])


@kernel
def play_on(setup: Record, slot: Record, log: Ints, move: int) -> None:
    """Make a legal decision, if one is given, then all moves of chance and compiled baselines."""
    rules, public = rules_of(setup), slot.game.public
    limit = 0 if slot.cut_short else min(int(setup.max_moves), len(log) or int(setup.max_moves))
    while True:
        if public.actor == CHANCE:
            move = draw_card(rules, slot)
        else:
            if move == NO_MOVE:
                if public.actor == OVER:
                    return
                if slot.decisions >= limit:
                    slot.cut_short |= slot.decisions >= setup.max_moves
                    return
                player = slot.players[public.actor]
                if player == CALLER or setup.baseline[player] == NOT_COMPILED:
                    return
                own, baseline = slot.game.private[public.actor], setup.baseline[player]
                bits = choice_bits(slot) if baseline == RANDOM else 0
                move = game.baseline_move(rules, public, own, baseline, bits)
            if len(log) > 0:
                log[slot.decisions] = move
            slot.decisions += 1
        game.apply_move(rules, slot.game, move)
        move = NO_MOVE


@kernel
def seat_players(setup: Record, slot: Record) -> None:
    """Draw the learner's seat, and a player from the roster for each other seat."""
    seating = branch(slot.key, SEATING)
    seats = int(rules_of(setup).seats)
    drawn_seat = below(branch(seating, seats), seats)
    slot.seat = drawn_seat if setup.learner_seat == NOBODY else setup.learner_seat
    for seat in range(seats):
        player = CALLER
        if setup.roster_size > 0 and seat != slot.seat:
            point = uniform(branch(seating, seat))
            player = 0
            while player < setup.roster_size - 1 and setup.cumulative_weight[player] <= point:
                player += 1
        slot.players[seat] = player


@kernel
def clear(setup: Record, slot: Record) -> None:
    """Move a slot on to its next episode, with no move made."""
    slot.episode += 1
    slot.key = branch(slot.stream, slot.episode)
    slot.game = setup.start
    slot.decisions = slot.steps = 0
    slot.cut_short = slot.reported = False
    for seat in range(rules_of(setup).seats):
        slot.paid[seat] = 0
    seat_players(setup, slot)


@kernel
def caller_move(setup: Record, slot: Record, action: int) -> tuple[int, bool]:
    """The move for the caller's action, the first legal one if it is masked; and whether it was."""
    public = slot.game.public
    if public.actor == OVER or (slot.cut_short and slot.players[public.actor] != CALLER):
        return NO_MOVE, action != 0
    own = slot.game.private[public.actor]
    move = game.move_of(rules_of(setup), public, own, action)
    masked = move == NO_MOVE
    substitute = 0
    while move == NO_MOVE:
        move = game.move_of(rules_of(setup), public, own, substitute)
        substitute += 1
    return NO_MOVE if slot.cut_short else move, masked


@kernel
def act(setup: Record, slot: Record, log: Ints, action: int) -> bool:
    """Take the caller's action, or deal again after a reported end. True if it was masked."""
    move, masked = NO_MOVE, False
    if slot.reported:
        clear(setup, slot)
    else:
        move, masked = caller_move(setup, slot, action)
        slot.steps += 1
    play_on(setup, slot, log, move)
    return masked


@kernel
def clear_row(row: NDArray[Any], length: int) -> None:
    zero = opaque(0)  # a plain 0 would make this a call to memset, too slow for a short row
    for index in range(length):
        row[index] = zero


@kernel
def write_mask(rules: Record, slot: Record, seat: int, mask: Masks) -> None:
    """A waiting seat has no legal action. After the end, action 0 keeps samplers working."""
    clear_row(mask, rules.action_count)
    if slot.game.public.actor == OVER:
        mask[0] = 1
    elif slot.game.public.actor == seat:
        game.write_mask(rules, slot.game.public, slot.game.private[seat], mask)
    elif slot.cut_short:
        mask[0] = 1


@kernel
def write_view(rules: Record, slot: Record, seat: int, observation: Floats, mask: Masks) -> None:
    clear_row(observation, rules.observation_size)
    game.write_observation(rules, slot.game.public, slot.game.private[seat], seat, observation)
    write_mask(rules, slot, seat, mask)


@kernel
def collect_reward(rules: Record, slot: Record, seat: int) -> float:
    """What a seat has gained since it was last paid."""
    gained = game.seat_return(rules, slot.game.public, seat) - int(slot.paid[seat])
    slot.paid[seat] += gained
    return gained / float(rules.reward_scale)


@kernel
def close_step(setup: Record, slot: Record) -> tuple[float, bool, bool]:
    """The learner's reward, terminated and truncated. A game just dealt reports nothing yet."""
    if slot.steps == 0:
        return 0.0, False, False
    terminated = slot.game.public.actor == OVER
    if slot.steps >= setup.max_steps and not terminated:
        slot.cut_short = True
    slot.reported = terminated or slot.cut_short
    return collect_reward(rules_of(setup), slot, int(slot.seat)), terminated, slot.cut_short


@kernel
def step_rows(
    share: Share,
    setups: Records,
    slots: Records,
    logs: Ints,
    acting: bool,
    reporting: bool,
    actions: Ints,
    illegal: Flags,
    observations: Floats,
    masks: Masks,
    rewards: NDArray[np.float64],
    terminated: Flags,
    truncated: Flags,
) -> None:
    """A step of the learner. Opponents written in Python move between its two halves.

    A game whose action is NO_MOVE stays as it is.
    """
    setup, rules = setups[0], rules_of(setups[0])
    start, stop = claim(share)
    while start < stop:
        for row in range(start, stop):
            slot = slots[opaque(row)]  # or LLVM keeps a pointer to each field, and moves them all
            prefetch(slots, row + ROWS_AHEAD, 0, BUSY_LINES)
            if acting:
                action = int(actions[row])
                illegal[row] = action != NO_MOVE and act(setup, slot, logs[row], action)
            if reporting:
                for offset in range(0, FLOAT_BYTES * rules.observation_size, 4 * CACHE_LINE):
                    prefetch(observations, row + ROWS_AHEAD, offset, FOUR_LINES)
                rewards[row], terminated[row], truncated[row] = close_step(setup, slot)
                write_view(rules, slot, int(slot.seat), observations[row], masks[row])
        start, stop = claim(share)


@kernel
def step_one(
    setups: Records, slots: Records, logs: Ints, action: int, observation: Floats, mask: Masks
) -> tuple[float, int]:
    """`step_rows` for one game, with few arguments, as each costs more than the game does.

    After UNSETTLED, let the other players move and call again with NO_MOVE.
    """
    setup, slot = setups[0], slots[0]
    status = 0
    if action != NO_MOVE and act(setup, slot, logs[0], action):
        status = ILLEGAL
    if waiting_for(slot, logs[0]) not in (CALLER, FINISHED):
        return 0.0, status | UNSETTLED
    reward, terminated, truncated = close_step(setup, slot)
    write_view(setup.rules, slot, int(slot.seat), observation, mask)
    return reward, status | TERMINATED * terminated | TRUNCATED * truncated


@kernel
def clear_rows(setups: Records, slots: Records, rows: Ints) -> None:
    for row in rows:
        clear(setups[0], slots[row])


@kernel
def reseat_rows(setups: Records, slots: Records) -> None:
    for row in range(len(slots)):
        seat_players(setups[0], slots[row])


@kernel
def play_rows(
    share: Share,
    setups: Records,
    slots: Records,
    logs: Ints,
    rows: Ints,
    moves: Ints,
    waiting: Ints,
) -> None:
    """Make a legal move, or NO_MOVE, in each row and play on; say who is then waited for."""
    start, stop = claim(share)
    while start < stop:
        for index in range(start, stop):
            slot, log = slots[rows[index]], logs[rows[index]]
            play_on(setups[0], slot, log, int(moves[index]))
            waiting[index] = waiting_for(slot, log)
        start, stop = claim(share)


@kernel
def view_rows(
    share: Share,
    setups: Records,
    slots: Records,
    rows: Ints,
    seats: Ints,
    observations: Floats,
    masks: Masks,
) -> None:
    """Observations and masks; only masks if `observations` has no columns."""
    rules = setups[0].rules
    start, stop = claim(share)
    while start < stop:
        for index in range(start, stop):
            slot, seat = slots[rows[index]], int(seats[index])
            if observations.shape[1] > 0:
                write_view(rules, slot, seat, observations[index], masks[index])
            else:
                write_mask(rules, slot, seat, masks[index])
        start, stop = claim(share)
