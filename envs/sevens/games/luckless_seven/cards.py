"""Side cards: their spellings and the values they play as."""

import itertools
import numbers
import re

from sevens.errors import SevensError, brief
from sevens.games.luckless_seven.records import MAX_SIDE_VALUE

DEFAULT_POOL = (
    *(f"{sign}{value}" for sign in ("+", "-", "+-") for value in range(1, 7)),
    *(f"{low}&{high}" for low, high in itertools.combinations(range(1, 7), 2)),
)

_SIGNS = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{PLUS-MINUS SIGN}": "+-"})
_SINGLE = re.compile(r"(\+-|\+|-|) ?([0-9]{1,2})")
_DUAL = re.compile(r"\+?([0-9]{1,2}) ?& ?\+?([0-9]{1,2})")


def plain_signs(text: str) -> str:
    """Lower case, single spaces and ASCII signs."""
    return " ".join(text.lower().translate(_SIGNS).replace("+/-", "+-").split())


def read_card(card: object) -> str:
    """The exact spelling of a side card, from any spelling that the rules allow."""
    if isinstance(card, str | numbers.Integral):
        text = plain_signs(str(card))
        if (single := _SINGLE.fullmatch(text)) and 1 <= int(single[2]) <= MAX_SIDE_VALUE:
            return f"{single[1] or '+'}{int(single[2])}"
        if dual := _DUAL.fullmatch(text):
            low, high = sorted(map(int, dual.groups()))
            if 1 <= low < high <= MAX_SIDE_VALUE:
                return f"{low}&{high}"
    raise SevensError(
        f"{brief(card)} is not a side card: write +3, -3, +-3 or 1&5, with values from 1 to "
        f"{MAX_SIDE_VALUE} (two different ones on a dual card)"
    )


def family(card: str) -> str:
    if "&" in card:
        return "dual"
    return "flip" if card.startswith("+-") else "plus" if card.startswith("+") else "minus"


def card_values(card: str) -> tuple[int, ...]:
    """What a card can play as, in action order."""
    if family(card) == "flip":
        return int(card[2:]), -int(card[2:])
    return tuple(int(value) for value in card.split("&"))
