"""One game, move by move, with chance as an explicit mover."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from sevens.engine.records import (
    CHANCE,
    MAX_OUTCOMES,
    OVER,
    Floats,
    Masks,
    Record,
    Records,
    copy_records,
)
from sevens.errors import SevensError, brief, suggest
from sevens.games import Sighting
from sevens.rules import Rules, as_rules, engine_of
from sevens.validation import whole_number

MAX_MOVE_LENGTH = 100
ONLY_ROW = np.zeros(1, np.int64)


def new_game(game: str | Rules, /, **options: Any) -> "State":
    """A game in which no move has been made."""
    return State(as_rules(game, options))


class State:
    """A position and the moves that led to it. It holds no future, and no random stream."""

    def __init__(self, rules: Rules) -> None:
        if not isinstance(rules, Rules):
            raise SevensError(f"State takes Rules, not {brief(rules)}: use sevens.new_game(name)")
        self._rules = rules
        self._engine = engine_of(rules)
        self._slots = self._engine.new_slots(1)
        public = self._slots["game"]["public"]
        self._actor, self._phase = int(public["actor"][0]), int(public["phase"][0])
        self._moves: list[tuple[int, int]] = []  # phase and number
        # What the first moves showed to whom, and the position after them; extended on demand.
        self._witnessed: tuple[tuple[Sighting, ...], Records | None] = ((), None)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def actor(self) -> int:
        """The seat to move, `sevens.CHANCE` or `sevens.OVER`."""
        return self._actor

    def legal_moves(self) -> list[str]:
        return list(self._weights())

    def chance_outcomes(self) -> dict[str, float]:
        """Each move of chance with its probability; empty unless chance is to move."""
        copies = self._weights() if self._actor == CHANCE else {}
        cards = sum(copies.values())
        return {move: count / cards for move, count in copies.items()}

    def apply(self, move: str) -> None:
        """Make a move. An illegal one raises `ValueError` and changes nothing."""
        self._make(self._number(move))

    def returns(self) -> list[float]:
        """Each seat's return so far."""
        returns = np.empty((1, self._engine.seats), np.int64)
        self._engine.queries.returns_of(self._engine.setups, self._slots, returns)
        return [float(value) for value in returns[0]]

    def observe(self, seat: int) -> Floats:
        """The observation that an env would give this seat."""
        return self._view(seat)[0]

    def action_mask(self, seat: int) -> Masks:
        """The seat's legal actions; all zero unless it is to move."""
        return self._view(seat)[1] * np.int8(self._actor == self._seat(seat))

    def history(self) -> list[str]:
        return [self._engine.notation.spell(phase, move) for phase, move in self._moves]

    def information_state(self, seat: int) -> str:
        """All that the seat has seen, in order. Equal for positions that it cannot tell apart."""
        seat = self._seat(seat)
        return "; ".join([f"seat {seat}", *map(str, self._seen_by(seat))])

    def resample(self, seat: int, rng: np.random.Generator) -> "State":
        """A new state with all that the seat has not seen redrawn by its odds, history included.

        It depends on the information state and `rng` alone, and reads nothing into anyone's play.
        """
        seat = self._seat(seat)
        if not isinstance(rng, np.random.Generator):
            raise SevensError(f"rng should be a numpy.random.default_rng(), not {brief(rng)}")
        state = State(self._rules)
        for move in self._engine.game.redraw(self._engine.record, seat, self._seen_by(seat), rng):
            state._make(move)
        return state

    def render(self, seat: int | None = None) -> str:
        """The table as text, as one seat sees it, or with every card face up."""
        seats = range(self._engine.seats) if seat is None else [self._seat(seat)]
        return self._engine.game.describe(self._engine.options, self._slots[0].game, seats)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._slots, twin._moves = copy_records(self._slots), self._moves.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self._rules, self.history())

    def __repr__(self) -> str:
        return f"<State of {self._rules!r} after {len(self._moves)} moves>"

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self._engine.seats - 1)

    def _weights(self) -> dict[str, int]:
        engine = self._engine
        weights = np.empty((1, max(engine.move_count, MAX_OUTCOMES)), np.int32)
        engine.queries.weigh_moves(engine.setups, self._slots, ONLY_ROW, weights)
        (moves,) = weights[0].nonzero()
        pairs = zip(moves.tolist(), weights[0, moves].tolist(), strict=True)
        return {engine.notation.spell(self._phase, move): weight for move, weight in pairs}

    def _view(self, seat: int) -> tuple[Floats, Masks]:
        engine = self._engine
        observation = np.empty(engine.layout.size, np.float32)
        mask = np.empty(engine.action_count, np.int8)
        engine.queries.view_one(engine.setups, self._slots, self._seat(seat), observation, mask)
        return observation, mask

    def _number(self, move: str) -> int:
        """The number of a legal move."""
        engine = self._engine
        readable = isinstance(move, str) and len(move) <= MAX_MOVE_LENGTH
        if readable and (found := engine.notation.read(move)):
            text, number = found
            if (
                engine.queries.is_possible(engine.setups, self._slots, number)
                and engine.notation.spell(self._phase, number) == text
            ):
                return number
        if self._actor == OVER:
            raise SevensError(f"{brief(move)} is not legal: the game is over")
        mover = "chance" if self._actor == CHANCE else f"seat {self._actor}"
        advice = suggest(move, self.legal_moves())
        raise SevensError(f"{brief(move)} is not a legal move for {mover}. {advice}")

    def _make(self, move: int) -> None:
        legal, actor, phase = self._engine.queries.try_move(self._engine.setups, self._slots, move)
        if not legal:
            raise RuntimeError(f"move {move} does not fit after {self.history()}")
        self._moves.append((self._phase, move))
        self._actor, self._phase = actor, phase

    def _seen_by(self, seat: int) -> list[Any]:
        engine, (sightings, slots) = self._engine, self._witnessed
        if len(sightings) < len(self._moves):
            before = engine.new_slots(1) if slots is None else slots
            added = []
            for phase, move in self._moves[len(sightings) :]:
                after = copy_records(before)
                engine.queries.try_move(engine.setups, after, move)
                text = engine.notation.spell(phase, move)
                added.append(
                    engine.game.witness(engine.record, before[0].game, move, text, after[0].game)
                )
                before = after
            sightings = (*sightings, *added)
            self._witnessed = sightings, before
        return [seen.private if seen.seat == seat else seen.public for seen in sightings]


def _replay(rules: Rules, moves: Iterable[str]) -> State:
    state = State(rules)
    for move in moves:
        state.apply(move)
    return state


def state_from_log(rules: Rules, key: int, decisions: Iterable[int]) -> State:
    """Rebuild a batch's game from its decisions; the key gives the cards again."""
    state, engine = State(rules), engine_of(rules)
    state._slots["key"] = key
    for decision in (*decisions, None):
        while state.actor == CHANCE:
            state._make(engine.queries.next_card(engine.setups, state._slots))
        if decision is not None:
            state._make(decision)
    state._slots["key"] = 0  # it would foretell the cards to come
    return state


def slots_of(state: State) -> Records:
    """A state's record, as a batch of one game. Internal; do not write to it."""
    return state._slots


def record_of(state: State) -> Record:
    """A state's GAME record, hidden cards included. Internal; do not write to it."""
    return state._slots[0].game


def move_number(state: State, move: str) -> int:
    """The kernels' number for a legal move; an illegal one raises."""
    return state._number(move)


def move_text(state: State, move: int) -> str:
    return state._engine.notation.spell(state._phase, move)
