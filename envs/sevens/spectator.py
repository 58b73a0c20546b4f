"""Following a game from one seat, or with every card in view: in text, in pictures and in words."""

from collections.abc import Sequence

from PIL import Image

from sevens.engine.records import Record, copy_records
from sevens.errors import SevensError, brief
from sevens.games import Remark, seat_names
from sevens.rules import Rules, engine_of
from sevens.state import State, move_number, move_text, slots_of
from sevens.validation import whole_number

MAX_SCALE = 4


class Spectator:
    """Sees what `seat` sees, or without one everything. `names` stand in for the seat numbers."""

    def __init__(
        self, rules: Rules, seat: int | None = None, names: Sequence[str] | None = None
    ) -> None:
        self._rules, self._engine = rules, engine_of(rules)
        self._seat = None if seat is None else whole_number("seat", seat, 0, rules.seats - 1)
        self._seats = range(rules.seats) if self._seat is None else [self._seat]
        names = seat_names(rules.seats) if names is None else checked_names(names, rules)
        self.names = [
            f"{name}#{place}" if names.count(name) > 1 else name for place, name in enumerate(names)
        ]

    def describe(self, table: Record) -> str:
        return self._engine.game.describe(self._engine.options, table, self._seats, self.names)

    def picture(self, table: Record, scale: int = 1) -> Image.Image:
        engine, scale = self._engine, whole_number("scale", scale, 1, MAX_SCALE)
        return engine.game.picture(engine.options, table, self._seats, self.names, scale)

    def introduce(self) -> list[Remark]:
        """What to say before the first move."""
        start = _snapshot(State(self._rules))
        return list(self._engine.game.introduce(self._engine.options, start, self.names))

    def follow(self, state: State, move: str) -> list[Remark]:
        """Make the move in `state`, and tell what was seen of it."""
        engine, before, number = self._engine, _snapshot(state), move_number(state, move)
        text = move_text(state, number)
        state.apply(text)
        after = _snapshot(state)
        sighting = engine.game.witness(engine.record, before, number, text, after)
        privy = sighting.private is not None and self._seat in (None, sighting.seat)
        seen = sighting.private if privy else sighting.public
        return list(engine.game.narrate(engine.options, before, seen, after, self.names))


def checked_names(names: Sequence[str], rules: Rules) -> list[str]:
    if isinstance(names, str) or len(names) != rules.seats:
        raise SevensError(
            f"the players should be {rules.seats} names, one for each seat, not {brief(names)}"
        )
    return [str(name) for name in names]


def _snapshot(state: State) -> Record:
    return copy_records(slots_of(state))[0].game
