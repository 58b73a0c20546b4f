"""Many games at once, with every seat played by the caller."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sevens.core.notation import MAX_MOVE_LENGTH
from sevens.core.players import checked_actions
from sevens.core.rules import Rules, as_rules
from sevens.core.simulator import Simulator
from sevens.core.state import State
from sevens.engine.records import NO_MOVE, Flags, Floats, Ints, Masks
from sevens.engine.threads import run_shared
from sevens.errors import SevensError, brief
from sevens.validation import whole_number


class Step(NamedTuple):
    """What a batch returns: a row for each game. The arrays are the caller's own.

    Attributes:
        actor: The seat to move, or `OVER`.
        observation: The actor's; seat 0's when the game is over.
        mask: The actor's legal actions.
        rewards: A column for each seat.
        terminated: The game ended by its rules.
        truncated: It reached `max_moves`.
        illegal_action: The action was masked, and the first legal one was taken.
    """

    actor: Ints
    observation: Floats
    mask: Masks
    rewards: NDArray[np.float64]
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
    observation: str = "features",
    **options: Any,
) -> "Batch":
    """Games in which the caller plays every seat, each dealt up to its first decision.

    Args:
        game: A game's name, or its `Rules`.
        size: How many games.
        seed: One for the batch, or one for each game.
        illegal: What a masked action does: `replace` takes the first legal one; `raise` refuses.
        max_moves: Decisions after which a game is truncated.
        log_moves: Keep each game's moves, which `Batch.state` needs.
        threads: By default, one for each core.
        observation: `features`, `raw` or `history`.
        **options: Options of the game.
    """
    simulator = Simulator(
        as_rules(game, options, new_batch),
        size,
        illegal=illegal,
        max_moves=max_moves,
        log_moves=log_moves,
        threads=threads,
        observation=observation,
    )
    return Batch(simulator, seed)


class Batch:
    """Games for self-play, from `new_batch`. The last step's arrays are attributes too.

    A game that has ended shows `actor == OVER` for one step. The next step ignores its action and
    deals it again.
    """

    def __init__(self, simulator: Simulator, seed: int | Sequence[int] | None) -> None:
        self._simulator = simulator
        self.reset(seed)

    def __len__(self) -> int:
        return self._simulator.size

    @property
    def rules(self) -> Rules:
        """The variant that is played."""
        return self._simulator.rules

    @property
    def actor(self) -> Ints:
        """As in the last `Step`."""
        return self._last.actor

    @property
    def observation(self) -> Floats:
        """As in the last `Step`."""
        return self._last.observation

    @property
    def mask(self) -> Masks:
        """As in the last `Step`."""
        return self._last.mask

    @property
    def rewards(self) -> NDArray[np.float64]:
        """As in the last `Step`."""
        return self._last.rewards

    @property
    def terminated(self) -> Flags:
        """As in the last `Step`."""
        return self._last.terminated

    @property
    def truncated(self) -> Flags:
        """As in the last `Step`."""
        return self._last.truncated

    def reset(
        self,
        seed: int | Sequence[int | None] | None = None,
        *,
        options: Mapping[str, Any] | None = None,
    ) -> Step:
        """Deal every game again.

        Args:
            seed: One for the batch, or one for each game. None goes on to the next deal.
            options: `{"state": states}` starts the games from one `State`, or from a list with a
                state or None for each.
        """
        simulator = self._simulator
        if set(options or ()) - {"state"}:
            raise SevensError(f"reset reads only the option state, not {brief(options)}")
        given = (options or {}).get("state")
        starts = None if given is None else simulator.checked_starts(given)
        if seed is not None:
            simulator.seed(seed)
        simulator.game_states["reported"], simulator.dealt = True, True
        if starts:
            rows = np.flatnonzero([start is not None for start in starts])
            simulator.clear(rows)
            simulator.start_from(rows, starts)
        return self._play(np.full(len(self), NO_MOVE), are_moves=True)

    def step(self, actions: ArrayLike) -> Step:
        """Take an action in each game.

        Args:
            actions: One for each game, for its seat to move.
        """
        simulator = self._simulator
        checked = checked_actions(actions, len(self), simulator.engine.action_count)
        if simulator.refuses_masked:
            seats = simulator.actors().clip(0)
            masks = simulator.observe(simulator.rows, seats, masks_only=True)[1]
            simulator.refuse_masked(checked, masks, simulator.game_states["reported"])
        step = self._play(checked, are_moves=False)
        if np.count_nonzero(step.illegal_action):
            simulator.warn_of_masked()
        return step

    def apply(self, moves: Sequence[str | None]) -> Step:
        """Like `step`, with moves as text, so any bet can be made. An illegal one raises.

        Args:
            moves: One for each game. That of a game which has ended is ignored.
        """
        listed = isinstance(moves, list | tuple) or getattr(moves, "ndim", None) == 1
        if not listed or len(moves) != len(self):
            raise SevensError(f"give a list of {len(self)} moves, not {brief(moves)}")
        simulator, notation = self._simulator, self._simulator.engine.notation
        rows = np.flatnonzero(~simulator.game_states["reported"])
        numbers = np.full(len(self), NO_MOVE)
        for row in rows.tolist():
            move = moves[row]
            found = isinstance(move, str) and len(move) <= MAX_MOVE_LENGTH and notation.read(move)
            if (
                found
                and found[1] < notation.move_count
                and notation.move_name(found[1]) == found[0]
            ):
                numbers[row] = found[1]
        if (index := simulator.decisions(rows).first_illegal(numbers[rows])) is not None:
            row = rows[index]
            raise SevensError(
                f"{brief(moves[row])} is not legal in game {row}; see state({row}).legal_moves()"
            )
        return self._play(numbers, are_moves=True)

    def observe(self, seat: int) -> Floats:
        """What one seat sees in every game.

        Args:
            seat: Any seat, whether or not it is to move.
        """
        seats = np.full(len(self), whole_number("seat", seat, 0, self.rules.seats - 1))
        return self._simulator.observe(self._simulator.rows, seats)[0]

    def state(self, index: int) -> State:
        """One game as a `State` of its own, with its history.

        Args:
            index: The game's row.
        """
        return self._simulator.state(index)

    def _play(self, choices: Ints, *, are_moves: bool) -> Step:
        simulator, engine, size = self._simulator, self._simulator.engine, len(self)
        step = Step(
            np.empty(size, np.int64),
            np.empty((size, engine.layout.size), np.float32),
            np.empty((size, engine.action_count), np.int8),
            np.empty((size, engine.seats)),
            *np.empty((3, size), bool),
        )
        log_is_full = np.zeros(1, bool)
        games = simulator.setups, simulator.game_states, simulator.logs, log_is_full
        step_seats = engine.loops_for(size).step_seats
        run_shared(step_seats, size, simulator.threads, *games, choices, are_moves, *step)
        if log_is_full[0]:
            simulator.grow_logs()
        self._last = step
        return step
