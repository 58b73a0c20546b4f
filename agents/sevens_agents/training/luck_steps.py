"""The luck in each game's last step. `jit.specialise` makes a copy for each game's luck values."""

from typing import Any

from sevens.engine.jit import bound_game, kernel, specialise
from sevens.engine.records import CALLER, CHANCE, NO_MOVE, RANDOM, Ints, Records
from sevens_agents.solvers.luck_values.records import Reals

values: Any = bound_game(__name__)
game: Any = values and values.game
replay: Any = values and specialise("sevens_agents.evaluation.luck_replay", values)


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
    """Play `before` on to `after`, adding up the luck."""
    setup, rules = setups[0], setups[0].rules
    for row in range(len(after)):
        slot = before[row]
        move = replay.next_move(rules, after[row], logs[row], slot)
        while move != NO_MOVE:
            actor = slot.game.public.actor
            player = CALLER if actor == CHANCE else int(slot.players[actor])
            uniform = player != CALLER and setup.baseline[player] == RANDOM
            values.add_luck(
                rules, slot.game, sides[row], move, uniform, models[0], notes[0], luck[row]
            )
            game.apply_move(rules, slot.game, move)
            move = replay.next_move(rules, after[row], logs[row], slot)
