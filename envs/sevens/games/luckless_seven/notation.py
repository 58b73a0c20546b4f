"""Luckless Seven's moves as text."""

import re

from sevens.errors import SevensError
from sevens.games.luckless_seven.cards import card_values, plain_signs, read_card
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.records import CARD, HAND, OFFER

_PLAY = re.compile(r"play (.*[0-9]) ([+-]?) ?([0-9]{1,2})")


class Notation:
    def __init__(self, options: Options) -> None:
        pool = options.pool
        self.actions = (
            "end",
            "stand",
            *(f"play {card} {value:+d}" for card in pool for value in card_values(card)),
            *(f"pick {card}" for card in pool if options.has_picks),
        )
        self._outcomes = {
            OFFER: tuple(f"offer {card}" for card in pool),
            HAND: tuple(f"hand {card}" for card in pool),
            CARD: tuple(f"card {value + 1}" for value in range(options.top_card)),
        }
        self._numbers = {
            text: move
            for texts in (self.actions, *self._outcomes.values())
            for move, text in enumerate(texts)
        }

    def spell(self, phase: int, move: int) -> str:
        return self._outcomes.get(phase, self.actions)[move]

    def read(self, text: str) -> tuple[str, int] | None:
        if text not in self._numbers:
            try:
                text = _respell(plain_signs(text))
            except SevensError:
                return None
        return (text, self._numbers[text]) if text in self._numbers else None


def _respell(text: str) -> str:
    if play := _PLAY.fullmatch(text):
        return f"play {read_card(play[1])} {int(play[2] + play[3]):+d}"
    verb, _, card = text.partition(" ")
    return f"{verb} {read_card(card)}" if verb in ("offer", "pick", "hand") else text


def action_meanings(options: Options) -> dict[str, str]:
    """What each group of actions does, by its first word."""
    return {
        "end": "end the turn, and draw again on the next",
        "stand": "keep this total for the rest of the round",
        "play": "play a side card as this value",
        "pick": "take a card of this kind into the side deck",
    }
