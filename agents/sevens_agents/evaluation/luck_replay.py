"""Replays logged games move by move. `jit.specialise` makes a copy for each game's luck values."""

from typing import Any

from sevens.engine.jit import bound_game, kernel, specialise
from sevens.engine.records import CALLER, CHANCE, NO_MOVE, RANDOM, Ints, Record, Records
from sevens.engine.threads import Share, claim
from sevens_agents.solvers.luck_values.records import Reals

values: Any = bound_game(__name__)
game: Any = values and values.game
loops: Any = game and specialise("sevens.engine.loops", game)


@kernel
def rewind(setup: Record, finished: Record, slot: Record) -> None:
    slot.key, slot.decisions = finished.key, 0
    slot.game = setup.start


@kernel
def next_move(rules: Record, finished: Record, log: Ints, slot: Record) -> int:
    """The move that was made here, or NO_MOVE at the end."""
    if slot.game.public.actor == CHANCE:
        return int(loops.draw_card(rules, slot))
    if slot.decisions == finished.decisions:
        return NO_MOVE
    slot.decisions += 1
    return int(log[slot.decisions - 1])


@kernel
def count_habits(setups: Records, slots: Records, logs: Ints, spare: Records, habits: Any) -> None:
    rules, slot = setups[0].rules, spare[0]
    for row in range(len(slots)):
        finished = slots[row]
        rewind(setups[0], finished, slot)
        move = next_move(rules, finished, logs[row], slot)
        while move != NO_MOVE:
            values.count_move(rules, slot.game, finished.players, move, habits)
            game.apply_move(rules, slot.game, move)
            move = next_move(rules, finished, logs[row], slot)


@kernel
def add_luck_between(
    setup: Record,
    slot: Record,
    later: Record,
    log: Ints,
    sides: Ints,
    model: Record,
    notes: Record,
    luck: Reals,
) -> None:
    """Play `slot` on to where `later` stands, adding up the luck."""
    rules = setup.rules
    move = next_move(rules, later, log, slot)
    while move != NO_MOVE:
        actor = slot.game.public.actor
        player = CALLER if actor == CHANCE else int(later.players[actor])
        uniform = player != CALLER and setup.baseline[player] == RANDOM
        values.add_luck(rules, slot.game, sides, move, uniform, model, notes, luck)
        game.apply_move(rules, slot.game, move)
        move = next_move(rules, later, log, slot)


@kernel
def sum_luck(
    share: Share,
    setups: Records,
    slots: Records,
    logs: Ints,
    spare: Records,
    models: Records,
    notes: Records,
    luck: Reals,
) -> None:
    """Add each game's luck, of each kind, to its row. `notes` starts with a blank to copy."""
    setup, slot, model = setups[0], spare[0], models[0]
    start, stop = claim(share)
    while start < stop:
        for row in range(start, stop):
            finished = slots[row]
            notes[1] = notes[0]
            rewind(setup, finished, slot)
            sides = finished.players
            add_luck_between(setup, slot, finished, logs[row], sides, model, notes[1], luck[row])
        start, stop = claim(share)


@kernel
def step_luck(
    setups: Records,
    before: Records,
    after: Records,
    logs: Ints,
    sides: Ints,
    models: Records,
    notes: Records,
    luck: Reals,
) -> None:
    """Add the luck of each game's last step to its row."""
    setup, model = setups[0], models[0]
    for row in range(len(after)):
        slot, later = before[row], after[row]
        add_luck_between(setup, slot, later, logs[row], sides[row], model, notes[0], luck[row])
