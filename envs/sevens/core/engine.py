"""One variant of a game, made ready for the kernels."""

import functools
import numbers
import typing
from types import ModuleType
from typing import Any

import numpy as np

from sevens.core.game import Event, Game
from sevens.core.layout import Layout
from sevens.core.registry import GAMES
from sevens.engine.defaults import Kernels
from sevens.engine.jit import kernel, specialise
from sevens.engine.records import (
    CHANCE,
    MAX_SEATS,
    NOBODY,
    Floats,
    GameRecord,
    GameState,
    Ints,
    Masks,
    Reals,
    Records,
    Setup,
    copy_records,
    dtype_of,
    new_records,
    take_records,
)
from sevens.engine.threads import run_shared
from sevens.errors import SevensError
from sevens.validation import Settings

MIN_MOVE_LIMIT = 10_000
MIN_GAMES_FOR_FIXED_PARAMS = 1024
ONLY_ROW = np.zeros(1, np.int64)


@kernel
def _params_of(setup: Setup) -> Any:
    return setup.params


@functools.cache
def _specialised(game: Game) -> tuple[Any, Any, Any]:
    """The game's kernels, and its copies of the loops and the queries."""
    kernels = ModuleType("kernels")  # Numba can look into a module, and into no other object
    defaults = specialise("sevens.engine.defaults", kernels=kernels)
    for name in (name for name in vars(Kernels) if not name.startswith("_")):
        setattr(kernels, name, kernel(getattr(game, name) or getattr(defaults, name)))
    loops = specialise("sevens.engine.loops", kernels=kernels, params_of=_params_of)
    return kernels, loops, specialise("sevens.engine.queries", kernels=kernels, loops=loops)


class Engine:
    """The kernels and records for one set of rules. Internal, and shared: never write to it."""

    def __init__(self, name: str, game: Game, options: Settings) -> None:
        self.name, self.game, self.options = name, game, options
        self.kernels, self.loops, self.queries = _specialised(game)
        self.spec = spec = game.spec(options)
        self.notation, self.layout = spec.notation, Layout(spec.observation)
        self.seats, self.action_count = int(spec.seats), len(spec.notation.actions)
        self.move_count = spec.notation.move_count

        self.state_type = dtype_of(GameState, game=game.record)
        self.setups = new_records(Setup, params=game.params, start=game.record)
        setup = self.setups[0]
        if not 2 <= self.seats <= min(MAX_SEATS, len(setup.start.private)):
            raise SevensError(
                f"{name} has {self.seats} seats and {len(setup.start.private)} private records: "
                f"a game needs 2 to {MAX_SEATS} seats, and a private record for each"
            )
        self.params: Any = setup.params
        self._fill_params()
        game.start(self.params, setup.start)
        self.max_moves = setup.max_moves = max(MIN_MOVE_LIMIT, 20 * spec.usual_decisions)
        setup.max_steps, setup.learner_seat = np.iinfo(np.int32).max, NOBODY
        self._first_state = new_records(GameState, game=game.record)
        self._first_state["game"] = self.setups["start"]

    def _fill_params(self) -> None:
        params, options = self.params, type(self.options).model_fields
        for name in filter(options.__contains__, params.dtype.names):
            value = getattr(self.options, name)
            if isinstance(value, str):
                params[name] = typing.get_args(options[name].annotation).index(value)
            elif isinstance(value, numbers.Real):
                params[name] = value
        params.seats, params.reward_scale = self.seats, self.spec.reward_scale
        params.action_count, params.move_count = self.action_count, self.move_count
        params.outcome_count = self.notation.outcome_count
        params.observation_size = self.layout.size
        if "at" in params.dtype.names:
            for name in filter(self.layout.slices.__contains__, params.at.dtype.names):
                params.at[name] = self.layout.slices[name].start
        if self.game.prepare:
            self.game.prepare(self.options, params)

    def loops_for(self, games: int) -> Any:
        """`loops`; or, for a large batch of a registered id, a copy with `params` as constants.

        That takes seconds to compile, which a small batch or a sweep would not earn back.
        """
        return self._fixed_loops if games >= MIN_GAMES_FOR_FIXED_PARAMS else self.loops

    @functools.cached_property
    def _fixed_loops(self) -> Any:
        registered = map(self.game.options.model_validate, GAMES[self.name].values())
        if self.options not in registered:
            return self.loops
        fixed = copy_records(self.setups)
        params_of = kernel(lambda setup: fixed[0].params)
        return specialise("sevens.engine.loops", kernels=self.kernels, params_of=params_of)

    def new_game_states(self, count: int) -> Records[GameState]:
        """Games in which no move has been made."""
        return take_records(self._first_state, np.zeros(count, np.int64))

    def spell(self, actor: int, phase: int, move: int) -> str:
        notation = self.notation
        return notation.outcome_name(phase, move) if actor == CHANCE else notation.move_name(move)

    def weights(self, states: Records[GameState], rows: Ints, moves: int) -> Reals:
        """For the first so many moves: 0 if illegal, 1 for a legal decision, or chance's weight."""
        weights = np.empty((len(rows), moves))
        self.queries.weigh_moves(self.setups, states, rows, weights)
        return weights

    def returns(self, states: Records[GameState]) -> Reals:
        returns = np.empty((len(states), self.seats))
        self.queries.returns_of(self.setups, states, returns)
        return returns

    def observe(
        self,
        states: Records[GameState],
        rows: Ints,
        seats: Ints,
        threads: int = 1,
        *,
        masks_only: bool = False,
    ) -> tuple[Floats, Masks]:
        observations = np.empty((len(rows), 0 if masks_only else self.layout.size), np.float32)
        masks = np.empty((len(rows), self.action_count), np.int8)
        arrays = self.setups, states, rows, seats.astype(np.int64), observations, masks
        run_shared(self.loops.observe_rows, len(rows), threads, *arrays)
        return observations, masks

    def event(self, before: Records[GameState], move: int) -> tuple[Event, Records[GameState]]:
        """Who sees what of a legal move in a batch of one game; and a copy with the move made."""
        after, game = copy_records(before), before[0].game
        self.queries.try_move(self.setups, after, move)
        text = self.spell(game.public.actor, game.public.phase, move)
        return self.game.event(self.params, game, move, text, after[0].game), after

    def visible_part(self, game: GameRecord, seat: int | None) -> GameRecord:
        """A copy of a position in which all that the seat cannot see is zero."""
        copy: Any = np.zeros(1, dtype_of(self.game.record))
        if seat is None:
            copy[0] = game
        else:
            copy["public"] = game.public
            if seat != NOBODY:
                copy["private"][0, seat] = game.private[seat]
        return typing.cast(GameRecord, copy[0])
