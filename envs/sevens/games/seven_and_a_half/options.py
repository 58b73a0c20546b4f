"""The options of Seven and a Half, their limits and their conflicts."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, PlainSerializer, model_validator

from sevens.authoring import ANY_CASE, MAX_SEATS, OR_NONE, Flag, Settings, Whole, option
from sevens.errors import brief
from sevens.games.seven_and_a_half.records import RANKS
from sevens.validation import whole_number

MIN_PACK, MAX_PACK = 44, 2000
MAX_EXACT_BET = 10_000

RANK_NAMES = ("0.5", *(str(value) for value in range(1, RANKS)))
_RANKS = {
    **{name: rank for rank, name in enumerate(RANK_NAMES)},
    **{f"{rank}.0": rank for rank in range(1, RANKS)},
    **dict.fromkeys((".5", "0,5", "0.50", "1/2", "\N{VULGAR FRACTION ONE HALF}", "half"), 0),
}

Pack = tuple[tuple[float, int], ...]


def read_rank(value: object) -> int | None:
    return _RANKS.get(str(value).strip().lower())


def _pack(pack: object) -> Pack:
    pairs = tuple(pack.items()) if isinstance(pack, Mapping) else pack
    if not isinstance(pairs, tuple) or any(not isinstance(p, tuple) or len(p) != 2 for p in pairs):
        raise ValueError("should give the copies of each value, such as {3: 22, 4: 22}")
    copies: dict[int, int] = {}
    for value, count in pairs:
        rank = read_rank(value)
        if rank is None:
            raise ValueError(f"{brief(value)} is not a card value; use 0.5 or 1 to 7")
        if rank in copies:
            raise ValueError(f"the value {RANK_NAMES[rank]} is given twice; keep one")
        copies[rank] = whole_number(f"the copies of {RANK_NAMES[rank]}", count, 1, MAX_PACK)
    if not MIN_PACK <= sum(copies.values()) <= MAX_PACK:
        raise ValueError(f"has {sum(copies.values())} cards, but needs {MIN_PACK} to {MAX_PACK}")
    return tuple((float(RANK_NAMES[rank]), copies[rank]) for rank in sorted(copies))


def _pack_as_mapping(pack: Pack) -> dict[str, int]:
    return {f"{value:g}": copies for value, copies in pack}


class Options(Settings):
    seats: Whole = option(default=4, ge=2, le=MAX_SEATS, description="seats, the dealer included")
    chips: Whole = option(default=200, ge=2, le=100_000, description="each seat's starting chips")
    ante: Whole = option(
        default=5,
        ge=1,
        le=99_999,
        description="what each player pays to start a round; less than `chips`",
    )
    passes: Whole = option(
        default=4,
        ge=1,
        le=100,
        description="times through the pack before the dealer takes the pot",
    )
    max_duels: Annotated[Annotated[Whole, option(ge=1, le=10_000)] | None, OR_NONE] = option(
        default=None,
        description="the dealer also takes the pot, and the game ends, after this many duels",
    )
    pack: Annotated[Pack, BeforeValidator(_pack), PlainSerializer(_pack_as_mapping)] = option(
        default=((0.5, 16), *((float(value), 4) for value in range(1, RANKS))),
        description=f"copies of each value, such as `{{3: 22, 4: 22}}`; "
        f"{MIN_PACK} to {MAX_PACK} cards",
    )
    restart_passes: Flag = option(
        default=False, description="a new dealer restarts the count of passes"
    )
    hits_face_up: Flag = option(
        default=True, description="a player's extra cards are public at once"
    )
    bets: Annotated[Literal["ladder", "exact"], ANY_CASE] = option(
        default="ladder",
        description=f"the bets offered as actions; `exact` offers at most {MAX_EXACT_BET:,}",
    )

    @property
    def largest_bet(self) -> int:
        return self.seats * self.chips // 2

    @property
    def copies_by_rank(self) -> list[int]:
        return [dict(self.pack).get(float(name), 0) for name in RANK_NAMES]

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        conflicts = []
        if self.ante >= self.chips:
            conflicts.append(
                f"ante={self.ante} must be less than chips={self.chips}, or nobody can play"
            )
        if self.bets == "exact" and self.largest_bet > MAX_EXACT_BET:
            conflicts.append(
                f"bets=exact with seats={self.seats} and chips={self.chips} needs "
                f"{self.largest_bet:,} bet actions, over the limit of {MAX_EXACT_BET:,}: "
                "use bets=ladder or fewer chips"
            )
        if conflicts:
            raise ValueError("; ".join(conflicts))
        return self
