"""The kernels behind `State` and `Turns`: questions about games, and single moves.

`jit.specialise` makes a copy of this module for each game, as it does of `loops.py`.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sevens.engine.jit import bound_game, kernel, specialise
from sevens.engine.records import CHANCE, NOBODY, Flags, Floats, Ints, Masks, Record, Records
from sevens.engine.streams import uniform

if TYPE_CHECKING:
    from sevens.games import Game

game: "Game" = bound_game(__name__)
loops: Any = game and specialise("sevens.engine.loops", game)


@kernel
def view_one(setups: Records, slots: Records, seat: int, observation: Floats, mask: Masks) -> None:
    loops.write_view(setups[0].rules, slots[0], seat, observation, mask)


@kernel
def returns_of(setups: Records, slots: Records, returns: Ints) -> None:
    for row in range(len(slots)):
        for seat in range(returns.shape[1]):
            returns[row, seat] = game.seat_return(setups[0].rules, slots[row].game.public, seat)


@kernel
def moves_of(
    setups: Records, slots: Records, rows: Ints, actions: Ints, moves: Ints, masked: Flags
) -> None:
    for index in range(len(rows)):
        slot = slots[rows[index]]
        moves[index], masked[index] = loops.caller_move(setups[0], slot, int(actions[index]))


@kernel
def actions_of(setups: Records, slots: Records, rows: Ints, moves: Ints, actions: Ints) -> None:
    for index in range(len(rows)):
        public = slots[rows[index]].game.public
        actions[index] = game.action_of(setups[0].rules, public, int(moves[index]))


@kernel
def baseline_moves(
    setups: Records,
    slots: Records,
    rows: Ints,
    baseline: int,
    points: NDArray[np.float64],
    moves: Ints,
) -> None:
    for index in range(len(rows)):
        public = slots[rows[index]].game.public
        own = slots[rows[index]].game.private[public.actor]
        bits = int(points[index] * 2.0**63)
        moves[index] = game.baseline_move(setups[0].rules, public, own, baseline, bits)


@kernel
def copy_views(slots: Records, rows: Ints, public: Records, own: Records) -> None:
    for index in range(len(rows)):
        played = slots[rows[index]].game
        public[index] = played.public
        own[index] = played.private[played.public.actor]


@kernel
def choice_points(slots: Records, rows: Ints, points: NDArray[np.float64]) -> None:
    for index in range(len(rows)):
        points[index] = uniform(loops.choice_bits(slots[rows[index]]))


@kernel
def move_weight(rules: Record, slot: Record, move: int) -> int:
    """0 for an illegal move, 1 for a legal decision, and for chance the cards that give it."""
    public = slot.game.public
    if public.actor == CHANCE and 0 <= move < game.outcome_count(rules, public):
        return int(game.outcome_copies(rules, slot.game, move))
    if public.actor >= 0 and 0 <= move < rules.move_count:
        return int(game.is_legal(rules, public, slot.game.private[public.actor], move))
    return 0


@kernel
def weigh_moves(setups: Records, slots: Records, rows: Ints, weights: Ints) -> None:
    for index in range(len(rows)):
        for move in range(weights.shape[1]):
            weights[index, move] = move_weight(setups[0].rules, slots[rows[index]], move)


@kernel
def first_illegal(setups: Records, slots: Records, rows: Ints, moves: Ints) -> int:
    for index in range(len(rows)):
        if move_weight(setups[0].rules, slots[rows[index]], int(moves[index])) == 0:
            return index
    return NOBODY


@kernel
def try_move(setups: Records, slots: Records, move: int) -> tuple[bool, int, int]:
    """Make one move, if it is legal. Returns whether it was, then the actor and the phase."""
    rules, slot = setups[0].rules, slots[0]
    legal = move_weight(rules, slot, move) > 0
    if legal:
        game.apply_move(rules, slot.game, move)
    return legal, int(slot.game.public.actor), int(slot.game.public.phase)


@kernel
def next_card(setups: Records, slots: Records) -> int:
    return int(loops.draw_card(setups[0].rules, slots[0]))


@kernel
def is_possible(setups: Records, slots: Records, move: int) -> bool:
    return move_weight(setups[0].rules, slots[0], move) > 0
