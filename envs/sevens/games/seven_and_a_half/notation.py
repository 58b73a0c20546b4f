"""Seven and a Half's moves as text."""

from sevens.errors import SevensError
from sevens.games.seven_and_a_half.options import RANK_NAMES, Options, read_rank
from sevens.games.seven_and_a_half.records import DEALER_CARD, FIRST_BET
from sevens.validation import whole_number

_WORDS = ("keep", "swap low", "swap high", "swap both", "hit", "close")
_RUNGS = ("bet 1", "bet pot/8", "bet pot/4", "bet pot/2", "bet 3*pot/4", "bet max")


class Notation:
    def __init__(self, options: Options) -> None:
        self._largest_bet = options.largest_bet
        exact = (f"bet {amount}" for amount in range(1, options.largest_bet + 1))
        self.actions = (*_WORDS, *(_RUNGS if options.bets == "ladder" else exact))

    def spell(self, phase: int, move: int) -> str:
        if phase <= DEALER_CARD:
            return f"card {RANK_NAMES[move]}"
        return _WORDS[move] if move < FIRST_BET else f"bet {move - FIRST_BET + 1}"

    def read(self, text: str) -> tuple[str, int] | None:
        text = " ".join(text.lower().split())
        verb, _, rest = text.partition(" ")
        if verb == "card" and (rank := read_rank(rest)) is not None:
            return f"card {RANK_NAMES[rank]}", rank
        if verb == "bet":
            try:
                amount = whole_number("a bet", rest, 1, self._largest_bet)
            except SevensError:
                return None
            return f"bet {amount}", FIRST_BET + amount - 1
        return (text, _WORDS.index(text)) if text in _WORDS else None


def action_meanings(options: Options) -> dict[str, str]:
    """What each group of actions does, by its first word."""
    return {
        "keep": "keep both cards",
        "swap": "discard these cards and get new ones",
        "hit": "take a card, as player or dealer",
        "close": "take no more cards",
        "bet": "stake this much of the pot" + ", rounded up" * (options.bets == "ladder"),
    }
