"""The registry of games, and what the engine asks of each."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast

import numpy as np

from sevens.engine.records import Floats, Masks, Record
from sevens.errors import SevensError, brief, suggest
from sevens.layout import Field, Outcomes

if TYPE_CHECKING:
    from PIL import Image

    from sevens.validation import Settings

# Each game's Gymnasium ids, with the options that each id sets.
GAMES: dict[str, dict[str, dict[str, Any]]] = {
    "luckless-seven": {
        "sevens/LucklessSeven-v0": {},
        "sevens/LucklessSevenDraft-v0": {"deck": "draft"},
        "sevens/LucklessSevenBuild-v0": {"deck": "build"},
    },
    "seven-and-a-half": {"sevens/SevenAndAHalf-v0": {}},
}


class Sighting(NamedTuple):
    """One move as the table saw it, and as the seat that saw more of it did.

    `str()` of either is its entry in an information state.
    """

    public: Any
    seat: int
    private: Any


class Remark(NamedTuple):
    """One line of narration, and a GAME record of the table to show with it."""

    text: str
    table: Record
    headline: bool = False


class Statistic(NamedTuple):
    """A figure that explains a score: one of a seat's tallies over another, or per game."""

    name: str
    label: str
    tally: str
    per: str | None = None
    percent: bool = True


class Notation(Protocol):
    """Moves as text, under one set of options."""

    actions: Sequence[str]

    def spell(self, phase: int, move: int) -> str: ...

    def read(self, text: str) -> tuple[str, int] | None:
        """A move's exact spelling and its number, or None if the text is no move."""


class Game(Protocol):
    """What a game's package exports.

    Its GAME record has the fields `public` (with `actor` and `phase`), `private` and `tally` (one
    for each seat) and any others, which no seat sees. Its RULES record has `seats`, `move_count`,
    `reward_scale`, and three that the engine fills in: `action_count`, `observation_size` and `at`,
    the observation's offsets. Moves are numbered within their phase.
    """

    RULES: np.dtype[Any]
    GAME: np.dtype[Any]
    SELDOM_USED: Sequence[str]  # the private fields that most steps do not touch
    STATISTICS: Sequence[Statistic]
    RETURN_UNIT: str
    SHORTHANDS: str

    @property
    def Options(self) -> "type[Settings]": ...  # noqa: N802
    def Notation(self, options: Any, /) -> Notation: ...  # noqa: N802
    def observation_fields(self, options: Any, /) -> Sequence[Field]: ...
    def action_outcomes(self, options: Any, /) -> Outcomes | None: ...
    def action_meanings(self, options: Any, /) -> Mapping[str, str]: ...
    def usual_decisions(self, options: Any, /) -> int: ...
    def prepare(self, options: Any, rules: Record, start: Record, /) -> None: ...
    def witness(
        self, rules: Record, before: Record, move: int, text: str, after: Record, /
    ) -> Sighting: ...
    def redraw(
        self, rules: Record, seat: int, seen: Sequence[Any], rng: np.random.Generator, /
    ) -> list[int]: ...

    # For people. `seats` are those whose private cards show; `seen` is one side of a Sighting.
    def describe(
        self, options: Any, game: Record, seats: Sequence[int], names: Sequence[str] = (), /
    ) -> str: ...
    def picture(
        self, options: Any, game: Record, seats: Sequence[int], names: Sequence[str], scale: int, /
    ) -> "Image.Image": ...
    def introduce(
        self, options: Any, start: Record, names: Sequence[str], /
    ) -> Iterable[Remark]: ...
    def narrate(
        self, options: Any, before: Record, seen: Any, after: Record, names: Sequence[str], /
    ) -> Iterable[Remark]: ...
    def shorthand_moves(self, typed: str, legal: Sequence[str], /) -> list[str]: ...

    # Kernels that run the game.
    def outcome_count(self, rules: Record, public: Record, /) -> int: ...
    def outcome_copies(self, rules: Record, game: Record, outcome: int, /) -> int: ...
    def draw_outcome(self, rules: Record, game: Record, bits: int, /) -> int: ...
    def draw_label(self, public: Record, /) -> int: ...
    def apply_move(self, rules: Record, game: Record, move: int, /) -> None: ...
    def seat_return(self, rules: Record, public: Record, seat: int, /) -> int: ...

    # Kernels that get one seat's view alone, and so cannot leak.
    def is_legal(self, rules: Record, public: Record, own: Record, move: int, /) -> bool: ...
    def move_of(self, rules: Record, public: Record, own: Record, action: int, /) -> int: ...
    def action_of(self, rules: Record, public: Record, move: int, /) -> int: ...
    def write_mask(self, rules: Record, public: Record, own: Record, mask: Masks, /) -> None: ...
    def write_observation(
        self, rules: Record, public: Record, own: Record, seat: int, out: Floats, /
    ) -> None: ...
    def baseline_move(
        self, rules: Record, public: Record, own: Record, baseline: int, bits: int, /
    ) -> int: ...


def seat_names(seats: int) -> list[str]:
    return [f"seat {seat}" for seat in range(seats)]


def canonical_name(name: object) -> str:
    canonical = "-".join(str(name).lower().replace("_", " ").split())
    if canonical not in GAMES:
        raise SevensError(f"there is no game called {brief(name)}. {suggest(canonical, GAMES)}")
    return canonical


def load_game(name: str) -> Game:
    return cast(Game, importlib.import_module(f"{__name__}.{name.replace('-', '_')}"))
