"""The options of Luckless Seven, their limits and their conflicts."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from sevens.authoring import ANY_CASE, OR_NONE, Settings, Whole, option
from sevens.games.luckless_seven import records
from sevens.games.luckless_seven.cards import DEFAULT_POOL, card_values, read_card

MAX_SIDE_DECK = 100


def _cards(cards: object) -> tuple[str, ...]:
    if not isinstance(cards, list | tuple) or len(cards) > MAX_SIDE_DECK:
        raise ValueError(
            f"should be a list of at most {MAX_SIDE_DECK} cards, such as [+3, -3, +-3, 1&5]"
        )
    return tuple(map(read_card, cards))


def _pool(cards: object) -> tuple[str, ...]:
    pool = _cards(cards)
    if not pool:
        raise ValueError("should hold at least one card")
    if twice := sorted({card for card in pool if pool.count(card) > 1}):
        raise ValueError(f"lists {', '.join(twice)} twice; name each kind once and set pool_copies")
    return pool


def _two_decks(decks: object) -> object:
    if not isinstance(decks, list | tuple) or len(decks) != 2:
        raise ValueError("should be two lists of cards, one for each seat")
    return tuple(map(_cards, decks))


class Options(Settings):
    target: Whole = option(default=20, ge=1, le=200, description="highest total that is not bust")
    rounds_to_win: Whole = option(default=3, ge=1, le=50, description="points that win the match")
    max_rounds: Annotated[Annotated[Whole, option(ge=1, le=1000)] | None, OR_NONE] = option(
        default=None,
        description="the match also ends after this many rounds, ties included; "
        "more points wins, equal points return 0",
    )
    top_card: Whole = option(
        default=10, ge=2, le=records.MAX_TOP_CARD, description="highest main card"
    )
    copies: Whole = option(default=4, ge=1, le=100, description="copies of each main card")
    table_size: Whole = option(
        default=9, ge=2, le=records.MAX_TABLE, description="cards on one side that end the round"
    )
    hand_size: Whole = option(
        default=4, ge=0, le=records.MAX_HAND, description="side cards dealt, once a match"
    )
    side_deck_size: Whole = option(
        default=12, ge=1, le=MAX_SIDE_DECK, description="cards in a side deck"
    )
    deck: Annotated[Literal["random", "build", "draft"], ANY_CASE] = option(
        default="random", description="how side decks are made"
    )
    side_decks: Annotated[
        Annotated[tuple[tuple[str, ...], ...], BeforeValidator(_two_decks)] | None, OR_NONE
    ] = option(
        default=None,
        description=f"two lists of `hand_size` to {MAX_SIDE_DECK} cards of the pool's kinds; "
        "they replace `deck`",
    )
    pool: Annotated[tuple[str, ...], BeforeValidator(_pool)] = option(
        default=DEFAULT_POOL,
        description=f"the kinds of side card, with values up to {records.MAX_SIDE_VALUE}",
    )
    pool_copies: Whole = option(
        default=2, ge=1, le=100, description="copies of each kind in a seat's pool"
    )
    offer_size: Whole = option(
        default=3, ge=1, le=records.MAX_OFFERS, description="cards shown for each draft pick"
    )
    opener: Annotated[Literal["alternate", "winner", "loser", "first"], ANY_CASE] = option(
        default="alternate", description="who opens the next round"
    )
    reshuffle: Annotated[Literal["round", "draw", "empty"], ANY_CASE] = option(
        default="round", description="when the main deck is made whole"
    )

    @property
    def has_picks(self) -> bool:
        return self.deck != "random" and self.side_decks is None

    @property
    def top_side_value(self) -> int:
        return max(abs(value) for card in self.pool for value in card_values(card))

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        conflicts = []
        if self.top_card * self.copies < 2 * self.table_size:
            conflicts.append(
                f"top_card={self.top_card} and copies={self.copies} make "
                f"{self.top_card * self.copies} main cards, but table_size={self.table_size} "
                f"needs {2 * self.table_size}: add cards or lower table_size"
            )
        for seat, deck in enumerate(self.side_decks or ()):
            if len(deck) < self.hand_size:
                conflicts.append(
                    f"side_decks gives seat {seat} a deck of {len(deck)}, smaller than "
                    f"hand_size={self.hand_size}: add cards or lower hand_size"
                )
            if strangers := sorted(set(deck) - set(self.pool)):
                conflicts.append(
                    f"side_decks gives seat {seat} {', '.join(strangers)}, which pool lacks: "
                    "add it to pool"
                )
        if self.side_decks is None and self.hand_size > self.side_deck_size:
            conflicts.append(
                f"hand_size={self.hand_size} is more than side_deck_size={self.side_deck_size}: "
                "lower the first or raise the second"
            )
        pool_size = len(self.pool) * self.pool_copies
        if self.side_decks is None and self.hand_size and self.side_deck_size > pool_size:
            conflicts.append(
                f"side_deck_size={self.side_deck_size} is more than the {pool_size} cards that "
                f"pool and pool_copies={self.pool_copies} make: lower it or add cards"
            )
        if conflicts:
            raise ValueError("; ".join(conflicts))
        return self
