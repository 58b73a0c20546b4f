"""A batch of decisions that wait for one player."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens.engine.records import Flags, Floats, Ints, Masks, Records
from sevens.engine.streams import sample_columns
from sevens.engine.threads import run_shared
from sevens.errors import SevensError
from sevens.rules import Rules, engine_of
from sevens.state import ONLY_ROW, State, slots_of


class Turns:
    """What the seat to move can see in each of some games. Valid until those games move on.

    Moves here are the kernels' numbers. They equal the actions, except that every bet has a
    number of its own, so a player can bet any amount.
    """

    def __init__(
        self,
        rules: Rules,
        slots: Records,
        rows: Ints,
        *,
        state_of: Callable[[int], State] | None = None,
        rng: np.random.Generator | None = None,
        threads: int = 1,
    ) -> None:
        """With `rng`, random numbers come from it, and not from the games' own streams."""
        self.rules = rules
        self._engine = engine_of(rules)
        self._slots, self._rows = slots, np.ascontiguousarray(rows, np.int64)
        self._state_of, self._rng, self._threads = state_of, rng, threads

    @classmethod
    def of_state(cls, state: State, rng: np.random.Generator | None = None) -> "Turns":
        if state.actor < 0:
            raise SevensError("no seat is to move: the game is over, or it is chance's move")
        return cls(state.rules, slots_of(state), ONLY_ROW, state_of=lambda row: state, rng=rng)

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def seats(self) -> Ints:
        actors: Ints = self._slots["game"]["public"]["actor"][self._rows].astype(np.int64)
        return actors

    @cached_property
    def records(self) -> tuple[Records, Records]:
        """Each game's public record and its mover's private one, for compiled players."""
        game = self._engine.game.GAME
        public = np.empty(len(self), (np.record, game["public"]))
        own = np.empty(len(self), (np.record, game["private"].base))
        self._engine.queries.copy_views(self._slots, self._rows, public, own)
        return public, own

    @property
    def observations(self) -> Floats:
        return self._view[0]

    @property
    def masks(self) -> Masks:
        return self._view[1]

    @cached_property
    def _view(self) -> tuple[Floats, Masks]:
        engine = self._engine
        observations = np.empty((len(self), engine.layout.size), np.float32)
        masks = np.empty((len(self), engine.action_count), np.int8)
        arrays = engine.setups, self._slots, self._rows, self.seats, observations, masks
        run_shared(engine.loops.view_rows, len(self), self._threads, *arrays)
        return observations, masks

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """A uniform number in [0, 1) for each decision, unaffected by the other games."""
        if self._rng is not None:
            return self._rng.random(len(self))
        points = np.empty(len(self))
        self._engine.queries.choice_points(self._slots, self._rows, points)
        return points

    def legal_moves(self) -> Flags:
        """A row for each game and a column for each move."""
        weights = np.empty((len(self), self._engine.move_count), np.int32)
        self._engine.queries.weigh_moves(self._engine.setups, self._slots, self._rows, weights)
        return weights.astype(bool)

    def first_illegal(self, moves: Ints) -> int | None:
        """The index of the first illegal move, if there is one."""
        engine = self._engine
        index: int = engine.queries.first_illegal(engine.setups, self._slots, self._rows, moves)
        return index if index >= 0 else None

    def moves_of(self, actions: Ints) -> tuple[Ints, Flags]:
        """The moves for actions inside the space, and which of those are masked."""
        moves, masked = np.empty(len(self), np.int64), np.empty(len(self), bool)
        arrays = self._slots, self._rows, np.ascontiguousarray(actions, np.int64), moves, masked
        self._engine.queries.moves_of(self._engine.setups, *arrays)
        return moves, masked

    def actions_of(self, moves: Ints) -> Ints:
        """The actions nearest to legal moves."""
        actions = np.empty(len(self), np.int64)
        arrays = self._slots, self._rows, np.ascontiguousarray(moves, np.int64), actions
        self._engine.queries.actions_of(self._engine.setups, *arrays)
        return actions

    def baseline_moves(self, baseline: int) -> Ints:
        moves = np.empty(len(self), np.int64)
        arrays = self._slots, self._rows, baseline, self.points, moves
        self._engine.queries.baseline_moves(self._engine.setups, *arrays)
        return moves

    def state(self, index: int, rng: np.random.Generator) -> State:
        """A state that the mover cannot tell from the true one, so that a search cannot cheat."""
        if self._state_of is None:
            raise SevensError("these positions have no history, which an agent of states needs")
        state = self._state_of(int(self._rows[index]))
        return state.resample(state.actor, rng)

    def subset(self, indexes: Ints) -> "Turns":
        return Turns(
            self.rules,
            self._slots,
            self._rows[indexes],
            state_of=self._state_of,
            rng=self._rng,
            threads=self._threads,
        )


def sample_rows(probabilities: NDArray[Any], points: NDArray[np.float64]) -> Ints:
    """A column from each row, by its weight, given a uniform number for each row."""
    drawn = np.empty(len(points), np.int64)
    sample_columns(np.ascontiguousarray(probabilities), points, drawn)
    return drawn
