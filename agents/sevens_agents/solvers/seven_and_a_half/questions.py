"""Ask an agent what it does in a duel's positions, which the engine itself plays out."""

from collections.abc import Iterator

import numpy as np

from sevens.engine.jit import kernel
from sevens.engine.records import Ints, Record, Records
from sevens.games.seven_and_a_half.actions import bet_move
from sevens.games.seven_and_a_half.records import (
    BET,
    CLOSE,
    HIT,
    KEEP,
    MAX_CARDS,
    PLAYER_TURN,
    SWAP,
    SWAP_BOTH,
    SWAP_HIGH,
    SWAP_LOW,
)
from sevens.games.seven_and_a_half.rules import apply_move
from sevens.rules import Rules, engine_of
from sevens.turns import Turns
from sevens_agents.agent import Agent
from sevens_agents.solvers.seven_and_a_half.duel_tree import Values
from sevens_agents.solvers.seven_and_a_half.records import NONE

MOST_ROWS, MOST_ODDS = 4096, 2**22  # in one call of the agent
ANY_CARD = 0  # for the dealer's two, where the mover cannot see them


class Questioner:
    def __init__(self, agent: Agent, rules: Rules) -> None:
        self.agent, self.rules, self.engine = agent, rules, engine_of(rules)
        self.slots = self.engine.new_slots(min(MOST_ROWS, MOST_ODDS // self.engine.move_count))

    def ask(
        self,
        phase: int,
        moves: slice,
        swapped: Ints,
        held: Ints,
        bet: int = 0,
        dealt: Ints | None = None,
    ) -> Values:
        """The odds of some moves. Cards are given as padded rows, the first two low card first."""
        dealt = np.full_like(held, ANY_CARD) if dealt is None else dealt
        answers = [np.empty((0, moves.stop - moves.start))]
        for part in chunks(len(held), len(self.slots)):
            cards = swapped[part], held[part], dealt[part]
            play_up_to(self.engine.setups, self.slots, phase, bet, *cards)
            turns = Turns(self.rules, self.slots, np.arange(len(held[part])))
            answers.append(self.agent.move_probabilities(turns)[:, moves].copy())
        return np.concatenate(answers)

    def hits(
        self, phase: int, swapped: Ints, held: Ints, bet: int, dealt: Ints | None = None
    ) -> Values:
        return self.ask(phase, slice(HIT, HIT + 1), swapped, held, bet, dealt)[:, 0]


def chunks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


@kernel
def play_up_to(
    setups: Records, slots: Records, phase: int, bet: int, swapped: Ints, held: Ints, dealt: Ints
) -> None:
    rules = setups[0].rules
    for row in range(len(held)):
        slots[row].game = setups[0].start
        game = slots[row].game
        thrown = int(swapped[row, 0] != NONE) + int(swapped[row, 1] != NONE)
        for place in range(2):
            card = swapped[row, place] if place < thrown else held[row, place - thrown]
            apply_move(rules, game, int(card))
        for place in range(2):
            apply_move(rules, game, int(dealt[row, place]))
        if phase == SWAP:
            continue
        single = SWAP_LOW if swapped[row, 0] <= held[row, 0] else SWAP_HIGH
        apply_move(rules, game, (KEEP, single, SWAP_BOTH)[thrown])
        for place in range(2 - thrown, 2):
            apply_move(rules, game, int(held[row, place]))
        if phase == BET:
            continue
        apply_move(rules, game, bet_move(bet))
        hit_with(rules, game, held[row])
        if phase != PLAYER_TURN:
            apply_move(rules, game, CLOSE)
            hit_with(rules, game, dealt[row])


@kernel
def hit_with(rules: Record, game: Record, cards: Ints) -> None:
    for place in range(2, MAX_CARDS):
        if cards[place] == NONE:
            return
        apply_move(rules, game, HIT)
        apply_move(rules, game, int(cards[place]))
