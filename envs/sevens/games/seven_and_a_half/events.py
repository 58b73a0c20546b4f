"""What each seat of Seven and a Half sees of a move."""

from typing import NamedTuple

from sevens.authoring import NO_MOVE, NOBODY, Event
from sevens.games.seven_and_a_half.options import RANK_NAMES
from sevens.games.seven_and_a_half.records import (
    DEAL,
    DEALER_CARD,
    DEALER_HAND,
    PLAYER_CARD,
    SWAP,
    SWAP_BOTH,
    SWAP_CARD,
    SWAP_HIGH,
    SWAP_LOW,
    Params,
    Position,
)


class Seen(NamedTuple):
    text: str
    phase: int
    hand: int  # the hand that the move is about
    move: int  # NO_MOVE where hidden
    face_down: bool  # the move deals a face-down card
    swapped: tuple[int, ...]
    # Whole hands turned up by the move. Their cards are sorted: nobody is told which came first.
    shown: tuple[tuple[int, tuple[int, ...]], ...]
    new_pack: tuple[int, ...] | None  # if the move completes a pass

    def __str__(self) -> str:
        parts = [self.text]
        if self.swapped:
            parts.append(f"discards {_names(self.swapped)}")
        for hand, cards in self.shown:
            owner = "dealer" if hand == DEALER_HAND else f"seat {hand}"
            parts.append(f"{owner} shows {_names(cards)}")
        return ", ".join(parts)


def _names(cards: tuple[int, ...]) -> str:
    return " ".join(RANK_NAMES[rank] for rank in cards)


def event(params: Params, before: Position, move: int, text: str, after: Position) -> Event:
    public, later = before.public, after.public
    phase = int(public.phase)
    dealing = phase <= DEALER_CARD
    hand = int(public.receiver if dealing else public.player)
    face_down = phase in (DEAL, SWAP_CARD) or (phase == PLAYER_CARD and not params.hits_face_up)
    swapping = phase == SWAP and SWAP_LOW <= move <= SWAP_BOTH

    shown = []
    counts = zip(public.down_count.tolist(), later.down_count.tolist(), strict=True)
    for owner, (held, kept) in enumerate(counts):
        if held and not kept and not swapping:
            cards = before.private[owner].cards[:held].tolist()
            shown.append((owner, tuple(sorted(cards + [move] * (face_down and owner == hand)))))
    seen = Seen(
        text,
        phase,
        hand,
        move,
        face_down,
        swapped=tuple(later.swapped[: later.swapped_count].tolist()) if swapping else (),
        shown=tuple(shown),
        new_pack=tuple(later.shuffled.tolist()) if dealing and public.pack_size == 1 else None,
    )
    if face_down:
        owner = NOBODY if hand == DEALER_HAND else hand
        return Event(seen._replace(text="card ?", move=NO_MOVE), owner, seen)
    if swapping and move in (SWAP_LOW, SWAP_HIGH):
        return Event(seen._replace(text="swap one", move=NO_MOVE), hand, seen)
    return Event(seen)
