"""How cards move between the pack, the hands, the table and the discards."""

from sevens.engine.jit import kernel
from sevens.engine.records import Record
from sevens.games.seven_and_a_half.records import (
    DEALER_HAND,
    DEALER_SIDE,
    PLAYER_SIDE,
    RANKS,
)


@kernel
def halves(rank: int) -> int:
    return max(2 * int(rank), 1)


@kernel
def take_from_pack(game: Record, rank: int) -> None:
    game.pack[rank] -= 1
    game.public.pack_size -= 1


@kernel
def lay_face_down(game: Record, hand: int, rank: int) -> None:
    own = game.private[hand]
    place = int(own.count)
    while place > 0 and own.cards[place - 1] > rank:
        own.cards[place] = own.cards[place - 1]
        place -= 1
    own.cards[place] = rank
    own.count += 1
    own.total += halves(rank)
    game.public.down_count[hand] += 1


@kernel
def lay_face_up(public: Record, side: int, rank: int) -> None:
    public.up_cards[side, public.up_count[side]] = rank
    public.up_count[side] += 1
    public.up_total[side] += halves(rank)
    public.unseen[rank] -= 1


@kernel
def lift(game: Record, hand: int, place: int) -> int:
    """Take one face-down card out of a hand, for all to see."""
    public, own = game.public, game.private[hand]
    rank = int(own.cards[place])
    for later in range(place, own.count - 1):
        own.cards[later] = own.cards[later + 1]
    own.count -= 1
    own.cards[own.count] = 0
    own.total -= halves(rank)
    public.down_count[hand] -= 1
    # Nobody is told which card of a hand predates the shuffle, so this count must not know it.
    if public.held_over_count[hand] > 0 and public.held_over[rank] > 0:
        public.held_over[rank] -= 1
        public.held_over_count[hand] -= 1
    if public.held_over_count[hand] > own.count:
        public.held_over_count[hand] = own.count
    return rank


@kernel
def discard(game: Record, hand: int, place: int) -> int:
    rank = lift(game, hand, place)
    game.public.unseen[rank] -= 1
    game.public.discards[rank] += 1
    return rank


@kernel
def discard_hand(game: Record, hand: int) -> None:
    # Highest first, as a match with a rare card says more about which was held over.
    for place in range(game.private[hand].count - 1, -1, -1):
        discard(game, hand, place)


@kernel
def turn_up_dealer(game: Record) -> None:
    high = lift(game, DEALER_HAND, 1)
    lay_face_up(game.public, DEALER_SIDE, lift(game, DEALER_HAND, 0))
    lay_face_up(game.public, DEALER_SIDE, high)


@kernel
def discard_face_up(public: Record) -> None:
    for side in (PLAYER_SIDE, DEALER_SIDE):
        for place in range(public.up_count[side]):
            public.discards[public.up_cards[side, place]] += 1
        public.up_count[side] = public.up_total[side] = 0


@kernel
def complete_pass(game: Record) -> None:
    """Shuffle the discards into a new pack. Cards on the table stay there."""
    public = game.public
    public.passes_done += 1
    for rank in range(RANKS):
        public.held_over[rank] = public.unseen[rank]
        game.pack[rank] = public.shuffled[rank] = public.discards[rank]
        public.unseen[rank] += public.discards[rank]
        public.pack_size += public.discards[rank]
        public.discards[rank] = 0
    for hand in range(DEALER_HAND + 1):
        public.held_over_count[hand] = public.down_count[hand]
