"""Many games at once, with every seat played by the caller."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sevens.engine.records import NO_MOVE, OVER, Flags, Floats, Ints, Masks
from sevens.errors import SevensError, brief
from sevens.players import checked_actions
from sevens.rules import Rules, as_rules
from sevens.state import MAX_MOVE_LENGTH, State
from sevens.table import Table
from sevens.validation import whole_number


class Step(NamedTuple):
    """A row for each game. The arrays are the caller's own."""

    actor: Ints  # the seat to move, or OVER
    observation: Floats  # the actor's; seat 0's when the game is over
    mask: Masks
    rewards: NDArray[np.float64]  # a column for each seat
    terminated: Flags
    truncated: Flags
    illegal_action: Flags


def new_batch(
    game: str | Rules,
    size: int,
    /,
    *,
    seed: int | Sequence[int] | None = None,
    illegal: str = "replace",
    max_moves: int | None = None,
    log_moves: bool = True,
    threads: int | None = None,
    **options: Any,
) -> "Batch":
    """`size` games, each dealt up to its first decision."""
    table = Table(
        as_rules(game, options, new_batch),
        size,
        illegal=illegal,
        max_moves=max_moves,
        log_moves=log_moves,
        threads=threads,
    )
    return Batch(table, seed)


class Batch:
    """Games for self-play, from `new_batch`. The last step's arrays are attributes too.

    A game that has ended shows `actor == OVER` for one step. The next step ignores its action and
    deals it again.
    """

    def __init__(self, table: Table, seed: int | Sequence[int] | None) -> None:
        self._table = table
        self.reset(seed)

    def __len__(self) -> int:
        return self._table.size

    @property
    def rules(self) -> Rules:
        return self._table.rules

    @property
    def actor(self) -> Ints:
        return self._last.actor

    @property
    def observation(self) -> Floats:
        return self._last.observation

    @property
    def mask(self) -> Masks:
        return self._last.mask

    @property
    def rewards(self) -> NDArray[np.float64]:
        return self._last.rewards

    @property
    def terminated(self) -> Flags:
        return self._last.terminated

    @property
    def truncated(self) -> Flags:
        return self._last.truncated

    def reset(self, seed: int | Sequence[int | None] | None = None) -> Step:
        """Deal every game again."""
        if seed is not None:
            self._table.seed(seed)
        self._ended = np.ones(len(self), bool)
        return self._play(np.full(len(self), NO_MOVE), np.zeros(len(self), bool))

    def step(self, actions: ArrayLike) -> Step:
        """Take an action for the seat to move in each game."""
        table = self._table
        checked = checked_actions(actions, len(self), table.engine.action_count)
        moves, masked = table.turns(table.rows).moves_of(checked)
        masked &= ~self._ended
        if masked.any():
            if table.refuses_masked:
                masks = table.view(table.rows, table.actors().clip(0), masks_only=True)[1]
                table.refuse_masked(checked, masks, self._ended)
            table.warn_of_masked()
        return self._play(moves, masked)

    def apply(self, moves: Sequence[str | None]) -> Step:
        """Like `step`, with moves as text, so any bet can be made. An illegal one raises."""
        listed = isinstance(moves, list | tuple) or getattr(moves, "ndim", None) == 1
        if not listed or len(moves) != len(self):
            raise SevensError(f"give a list of {len(self)} moves, not {brief(moves)}")
        table, rows = self._table, np.flatnonzero(~self._ended)
        notation, phases = table.engine.notation, table.slots["game"]["public"]["phase"]
        numbers = np.full(len(self), NO_MOVE)
        for row in rows.tolist():
            move = moves[row]
            found = isinstance(move, str) and len(move) <= MAX_MOVE_LENGTH and notation.read(move)
            if found and found[1] < table.engine.move_count:
                fits = notation.spell(phases[row], found[1]) == found[0]
                numbers[row] = found[1] if fits else NO_MOVE
        if (index := table.turns(rows).first_illegal(numbers[rows])) is not None:
            row = rows[index]
            raise SevensError(
                f"{brief(moves[row])} is not legal in game {row}; see state({row}).legal_moves()"
            )
        return self._play(numbers, np.zeros(len(self), bool))

    def observe(self, seat: int) -> Floats:
        """What one seat sees in every game, whether or not it is to move."""
        seats = np.full(len(self), whole_number("seat", seat, 0, self.rules.seats - 1))
        return self._table.view(self._table.rows, seats)[0]

    def state(self, index: int) -> State:
        """One game as a `State` of its own, with its history."""
        return self._table.state(index)

    def _play(self, moves: Ints, masked: Flags) -> Step:
        table, redealt = self._table, np.flatnonzero(self._ended)
        table.clear(redealt)
        moves[redealt] = NO_MOVE
        table.settle(table.rows, moves)

        paid = table.slots["paid"][:, : self.rules.seats]
        gains = table.returns() - paid
        gains[redealt] = 0  # antes come with the first move, as in the envs
        paid += gains
        actors = table.actors()
        terminated, truncated = actors == OVER, table.slots["cut_short"].copy()
        self._ended = terminated | truncated
        actors[truncated] = OVER
        observations, masks = table.view(table.rows, actors.clip(0))
        rewards = gains / table.engine.record.reward_scale
        self._last = Step(actors, observations, masks, rewards, terminated, truncated, masked)
        return self._last
