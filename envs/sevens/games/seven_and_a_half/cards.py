"""How cards move between the pack, the hands, the table and the discards."""

from sevens.engine.jit import kernel
from sevens.engine.lanes import counting, lanes, lanes_from, put, running_sums, sum_of
from sevens.engine.records import Record
from sevens.games.seven_and_a_half.records import (
    DEALER_HAND,
    DEALER_SIDE,
    MAX_CARDS,
    PLAYER_SIDE,
    RANKS,
)


@kernel
def halves(rank: int) -> int:
    return max(2 * int(rank), 1)


@kernel
def shuffle(game: Record) -> None:
    """Shuffle the discards into a new pack."""
    public, cards = game.public, lanes(game.public.discards)
    put(game.pack_up_to, 0, running_sums(cards))
    put(public.shuffled, 0, cards)
    put(public.unseen, 0, lanes(public.unseen) + cards)
    put(public.discards, 0, cards * 0)
    public.pack_size = sum_of(cards)


@kernel
def copies_in_pack(game: Record, rank: int) -> int:
    return int(game.pack_up_to[rank] - (game.pack_up_to[rank - 1] if rank > 0 else 0))


@kernel
def take_from_pack(game: Record, rank: int) -> None:
    put(game.pack_up_to, 0, lanes(game.pack_up_to) - (counting(0, RANKS) >= rank))
    game.public.pack_size -= 1


@kernel
def lay_face_down(game: Record, hand: int, rank: int) -> None:
    own = game.private[hand]
    own.total += halves(rank)
    own.copies[rank] += 1
    highest = rank
    for place in range(own.count):
        card = int(own.cards[place])
        own.cards[place], highest = min(card, highest), max(card, highest)
    own.cards[own.count] = highest
    own.count += 1
    game.public.down_count[hand] += 1


@kernel
def lay_face_up(public: Record, side: int, rank: int) -> None:
    public.up_cards[side, public.up_count[side]] = rank
    public.up_count[side] += 1
    public.up_total[side] += halves(rank)
    public.up_copies[side, rank] += 1
    public.unseen[rank] -= 1


@kernel
def show(public: Record, hand: int, rank: int) -> None:
    """What the table learns when a face-down card leaves a hand."""
    public.down_count[hand] -= 1
    if public.held_over_count[hand] > 0:
        # Nobody is told which card of a hand predates the shuffle, so this count must not know it.
        matches = public.held_over[rank] > 0
        public.held_over[rank] -= matches
        left = public.held_over_count[hand] - matches
        public.held_over_count[hand] = min(left, public.down_count[hand])


@kernel
def discard(public: Record, hand: int, rank: int) -> None:
    show(public, hand, rank)
    public.unseen[rank] -= 1
    public.discards[rank] += 1


@kernel
def empty_hand(own: Record) -> None:
    own.count = own.total = 0
    for place in range(MAX_CARDS):
        own.cards[place] = 0
    for rank in range(RANKS):
        own.copies[rank] = 0


@kernel
def discard_one_of_two(game: Record, hand: int, place: int) -> None:
    own = game.private[hand]
    kept = int(own.cards[1 - place])
    discard(game.public, hand, int(own.cards[place]))
    empty_hand(own)
    own.count, own.total, own.cards[0], own.copies[kept] = 1, halves(kept), kept, 1


@kernel
def discard_hand(game: Record, hand: int) -> None:
    own = game.private[hand]
    # Highest first, as a match with a rare card says more about which was held over.
    for place in range(own.count - 1, -1, -1):
        discard(game.public, hand, int(own.cards[place]))
    empty_hand(own)


@kernel
def turn_up_dealer(game: Record) -> None:
    public, own = game.public, game.private[DEALER_HAND]
    low, high = int(own.cards[0]), int(own.cards[1])
    empty_hand(own)
    show(public, DEALER_HAND, high)
    show(public, DEALER_HAND, low)
    lay_face_up(public, DEALER_SIDE, low)
    lay_face_up(public, DEALER_SIDE, high)


@kernel
def discard_face_up(public: Record) -> None:
    for side in (PLAYER_SIDE, DEALER_SIDE):
        cards = lanes_from(public.up_copies[side], 0, RANKS)
        put(public.discards, 0, lanes(public.discards) + cards)
        put(public.up_copies[side], 0, cards * 0)
        public.up_count[side] = public.up_total[side] = 0


@kernel
def complete_pass(game: Record) -> None:
    """Make a new pack. Cards on the table stay there."""
    public = game.public
    public.passes_done += 1
    for rank in range(RANKS):
        public.held_over[rank] = public.unseen[rank]
    for hand in range(DEALER_HAND + 1):
        public.held_over_count[hand] = public.down_count[hand]
    shuffle(game)
