"""A game's name with its validated options."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from sevens.engine import records
from sevens.engine.jit import FOR_SPEED, specialise, with_fixed_rules
from sevens.errors import SevensError, brief, suggest
from sevens.games import GAMES, Game, Notation, canonical_name, load_game
from sevens.layout import Layout
from sevens.validation import canonical_key, canonical_keys

MIN_MOVE_LIMIT = 10_000


class Rules:
    """One variant of one game. Frozen and hashable; a bad option raises `ValueError`."""

    __slots__ = ("_engine",)

    def __init__(self, name: str, /, **options: Any) -> None:
        name = canonical_name(name)
        self._engine = _engine(name, load_game(name).Options.parse(options, f"{name} options"))

    @property
    def name(self) -> str:
        return self._engine.name

    @property
    def options(self) -> Any:
        """Every option, as an attribute."""
        return self._engine.options

    @property
    def seats(self) -> int:
        return self._engine.seats

    @property
    def actions(self) -> tuple[str, ...]:
        """The name of each action."""
        return tuple(self._engine.notation.actions)

    @property
    def observation_fields(self) -> dict[str, slice]:
        """Where each named field lies in an observation."""
        return dict(self._engine.layout.slices)

    def observation_space(self) -> "spaces.Box[np.float32]":
        return spaces.Box(*self._engine.layout.bounds(), dtype=np.float32)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self._engine.action_count)

    def to_dict(self, *, defaults: bool = True) -> dict[str, Any]:
        """The options as JSON data, without those at their default if so asked."""
        options: dict[str, Any] = self.options.model_dump(
            mode="json", exclude_defaults=not defaults
        )
        return options

    def replace(self, /, **options: Any) -> "Rules":
        """These rules with some options changed."""
        return Rules(self.name, **(self.to_dict() | canonical_keys(options)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and (self.name, self.options) == (other.name, other.options)

    def __hash__(self) -> int:
        return hash((self.name, self.options))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.name, self.to_dict())

    def __repr__(self) -> str:
        changed = "".join(f", {k}={v!r}" for k, v in self.to_dict(defaults=False).items())
        return f"Rules({self.name!r}{changed})"


def _unpickle(name: str, options: Mapping[str, Any]) -> Rules:
    return Rules(name, **options)


def as_rules(
    game: str | Rules, options: Mapping[str, Any], caller: Callable[..., Any] | None = None
) -> Rules:
    """`caller` took the options as its spare keywords, so a misspelt argument is among them."""
    if caller is not None and options:
        _refuse_misspelt_argument(game, options, caller)
    if isinstance(game, Rules):
        return game.replace(**options) if options else game
    return Rules(game, **options)


def _refuse_misspelt_argument(
    game: str | Rules, keys: Iterable[str], caller: Callable[..., Any]
) -> None:
    name = game.name if isinstance(game, Rules) else canonical_name(game)
    known = list(load_game(name).Options.model_fields)
    for key in keys:
        if canonical_key(key) not in known:
            parameters = inspect.signature(caller).parameters.values()
            arguments = [each.name for each in parameters if each.kind == each.KEYWORD_ONLY]
            advice = suggest(key, arguments + known, most=40)
            raise SevensError(f"{brief(key)} is no argument, and no option of {name}. {advice}")


class Engine:
    """The kernels and records for one set of rules. Internal, and shared: never write to it."""

    def __init__(self, name: str, options: Any) -> None:
        self.name, self.options = name, options
        self.game: Game = load_game(name)
        self.loops = specialise("sevens.engine.loops", self.game)
        self.queries = specialise("sevens.engine.queries", self.game)
        self.notation: Notation = self.game.Notation(options)
        self.layout = Layout(self.game.observation_fields(options))
        self.action_count = len(self.notation.actions)
        self.slot_type, setup_type = _record_types(name)

        self.setups = np.zeros(1, setup_type)
        setup = self.setups[0]
        self.record: records.Record = setup.rules
        self.layout.write_offsets(self.record.at)
        self.record.action_count = self.action_count
        self.record.observation_size = self.layout.size
        self.game.prepare(options, self.record, setup.start)
        setup.max_moves = max(MIN_MOVE_LIMIT, 20 * self.game.usual_decisions(options))
        setup.max_steps = np.iinfo(np.int32).max
        setup.learner_seat = records.NOBODY
        self.seats, self.move_count = int(self.record.seats), int(self.record.move_count)
        self._new_slot = np.zeros(1, self.slot_type)
        self._new_slot["game"] = self.setups["start"]

    @functools.cached_property
    def fastest_loops(self) -> Any:
        """`loops`, compiled for just these rules if they are a registered id's.

        That takes seconds, which a sweep over options would not earn back.
        """
        registered = (Rules(self.name, **options) for options in GAMES[self.name].values())
        if not FOR_SPEED or all(rules.options != self.options for rules in registered):
            return self.loops
        fixed = self.setups["rules"].view(np.uint8).copy().view(self.game.RULES)
        return specialise("sevens.engine.loops", with_fixed_rules(self.game, fixed))

    def new_slots(self, count: int) -> records.Records:
        """Games in which no move has been made."""
        return records.take_records(self._new_slot, np.zeros(count, np.int64))


@functools.cache
def _record_types(name: str) -> tuple[np.dtype[Any], np.dtype[Any]]:
    # One instance of each, as Numba recognises an identical dtype far faster than an equal one.
    game = load_game(name)
    return records.slot_record(game.GAME), records.setup_record(game.RULES, game.GAME)


_engine = functools.lru_cache(maxsize=256)(Engine)


def engine_of(rules: Rules) -> Engine:
    return rules._engine
