"""The rules of Luckless Seven."""

from sevens.engine.jit import kernel
from sevens.engine.records import CHANCE, NO_MOVE, NOBODY, OVER, Ints, Masks, Record
from sevens.engine.streams import draw_from, take_from
from sevens.games.luckless_seven.hand import add_card, remove_card, write_plays
from sevens.games.luckless_seven.records import (
    ALTERNATE,
    BUILD,
    CARD,
    DEALT,
    DRAFT,
    EACH_DRAW,
    EACH_ROUND,
    END,
    ENDED,
    FIRST,
    FIRST_PLAY,
    HAND,
    MAIN_CARD,
    OFFER,
    PICK,
    STAND,
    TURN,
    WINNER,
)


@kernel
def start_match(rules: Record, game: Record) -> None:
    refill_deck(rules, game.public)
    for seat in range(2):
        for kind in range(rules.kinds):
            game.private[seat].pool[kind] = rules.pool_copies
            game.private[seat].side_deck[kind] = rules.given_decks[seat, kind]
    continue_setup(rules, game)


@kernel
def apply_move(rules: Record, game: Record, move: int) -> None:
    """Make a move that is known to be legal."""
    phase = game.public.phase
    if phase == CARD:
        deal_main_card(rules, game, move)
    elif phase != TURN:
        prepare_hand(rules, game, move)
    elif move >= FIRST_PLAY:
        play_side_card(rules, game, move)
    else:
        end_turn(rules, game, move == STAND)


@kernel
def seat_return(rules: Record, public: Record, seat: int) -> int:
    if public.actor != OVER:
        return 0
    lead = int(public.points[seat]) - int(public.points[1 - seat])
    return min(max(lead, -1), 1)


# Before the first round


@kernel
def continue_setup(rules: Record, game: Record) -> None:
    """Go to the next offer, pick or hand card, or else start the first round."""
    public = game.public
    if public.hand_sizes[1] == rules.hand_size:
        start_round(rules, public)
        return
    seat = 0 if public.hand_sizes[0] < rules.hand_size else 1
    public.turn = seat
    pool_left = rules.kinds * rules.pool_copies - public.picks[seat]
    if rules.deck_mode == DEALT or public.picks[seat] == rules.side_deck_size:
        public.phase, public.actor = HAND, CHANCE
    elif rules.deck_mode == DRAFT and game.private[seat].offer_count < min(
        rules.offer_size, pool_left
    ):
        public.phase, public.actor = OFFER, CHANCE
    else:
        public.phase, public.actor = PICK, seat


@kernel
def prepare_hand(rules: Record, game: Record, move: int) -> None:
    public, seat = game.public, game.public.turn
    own = game.private[seat]
    if public.phase == OFFER:
        take_from(own.pool, move)
        own.offers[move] += 1
        own.offer_count += 1
        public.setup_draws[seat] += 1
    elif public.phase == PICK:
        for kind in range(rules.kinds):
            own.pool[kind] += own.offers[kind]
            own.offers[kind] = 0
        own.offer_count = 0
        own.pool[move - rules.first_pick] -= 1
        own.side_deck[move - rules.first_pick] += 1
        public.picks[seat] += 1
    else:
        take_from(own.side_deck, move)
        add_card(rules, own, move)
        public.hand_sizes[seat] += 1
        public.setup_draws[seat] += 1
    continue_setup(rules, game)


# A round


@kernel
def count_off_table(rules: Record, public: Record, copies: Ints) -> int:
    """Fill in the copies of each main card that are not on the table, and return their sum."""
    for card in range(rules.top_card):
        copies[card] = rules.copies
    for seat in range(2):
        for place in range(public.table_cards[seat]):
            if public.table_kinds[seat, place] == MAIN_CARD:
                copies[public.table_values[seat, place] - 1] -= 1
    return int(rules.top_card * rules.copies - public.main_cards[0] - public.main_cards[1])


@kernel
def refill_deck(rules: Record, public: Record) -> None:
    public.deck_size = count_off_table(rules, public, public.deck)


@kernel
def start_round(rules: Record, public: Record) -> None:
    for seat in range(2):
        public.totals[seat] = public.table_cards[seat] = public.main_cards[seat] = 0
        public.stood[seat] = False
    if rules.reshuffle == EACH_ROUND:
        refill_deck(rules, public)
    start_turn(rules, public, int(public.opener))


@kernel
def start_turn(rules: Record, public: Record, seat: int) -> None:
    if public.deck_size == 0:
        refill_deck(rules, public)
    public.turn, public.phase, public.actor = seat, CARD, CHANCE
    public.may_play = False


@kernel
def deal_main_card(rules: Record, game: Record, card: int) -> None:
    public = game.public
    if rules.reshuffle != EACH_DRAW:
        take_from(public.deck, card)
        public.deck_size -= 1
    public.main_cards[public.turn] += 1
    public.phase, public.actor = TURN, public.turn
    public.may_play = True
    lay_card(rules, game, card + 1, MAIN_CARD)
    if public.deck_size == 0:
        count_off_table(rules, public, public.off_table)


@kernel
def play_side_card(rules: Record, game: Record, action: int) -> None:
    public, seat = game.public, game.public.turn
    own, kind = game.private[seat], int(rules.action_kind[action])
    remove_card(rules, own, kind)
    public.hand_sizes[seat] -= 1
    public.played[seat, public.played_count[seat]] = kind
    public.played_count[seat] += 1
    public.may_play = False
    game.tally[seat].side_cards += 1
    lay_card(rules, game, int(rules.action_value[action]), kind)


@kernel
def lay_card(rules: Record, game: Record, value: int, kind: int) -> None:
    """Put a card on the table. A full side ends the round at once, with no room for a rescue."""
    public, seat = game.public, int(game.public.turn)
    public.table_values[seat, public.table_cards[seat]] = value
    public.table_kinds[seat, public.table_cards[seat]] = kind
    public.table_cards[seat] += 1
    public.totals[seat] += value
    if public.table_cards[seat] == rules.table_size:
        safe = public.totals[seat] <= rules.target
        game.tally[seat].full_tables += safe
        end_round(rules, game, seat if safe else 1 - seat)


@kernel
def end_turn(rules: Record, game: Record, stands: bool) -> None:
    public, seat = game.public, int(game.public.turn)
    other = 1 - seat
    public.stood[seat] = stands
    if public.totals[seat] > rules.target:
        end_round(rules, game, other)
    elif not (stands and public.stood[other]):
        start_turn(rules, public, seat if public.stood[other] else other)
    elif public.totals[seat] == public.totals[other]:
        end_round(rules, game, NOBODY)
    else:
        end_round(rules, game, seat if public.totals[seat] > public.totals[other] else other)


@kernel
def end_round(rules: Record, game: Record, winner: int) -> None:
    public = game.public
    for seat in range(2):
        public.points[seat] += seat == winner
        public.last_totals[seat] = public.totals[seat]
        tally = game.tally[seat]
        tally.rounds += 1
        tally.rounds_won += seat == winner
        tally.rounds_tied += winner == NOBODY
        tally.busts += public.totals[seat] > rules.target
    public.last_winner = winner
    public.rounds_played += 1
    if (
        max(public.points[0], public.points[1]) == rules.rounds_to_win
        or public.rounds_played == rules.max_rounds
    ):
        public.phase, public.actor = ENDED, OVER
        public.may_play = False
    else:
        public.opener = next_opener(rules, int(public.opener), winner)
        start_round(rules, public)


@kernel
def next_opener(rules: Record, opener: int, winner: int) -> int:
    if rules.opener == ALTERNATE:
        return 1 - opener
    if rules.opener == FIRST or winner == NOBODY:
        return opener
    return winner if rules.opener == WINNER else 1 - winner


# Chance


@kernel
def outcome_count(rules: Record, public: Record) -> int:
    return int(rules.top_card if public.phase == CARD else rules.kinds)


@kernel
def outcome_copies(rules: Record, game: Record, outcome: int) -> int:
    if game.public.phase == CARD:
        return int(game.public.deck[outcome])
    own = game.private[game.public.turn]
    return int(own.pool[outcome] if game.public.phase == OFFER else own.side_deck[outcome])


@kernel
def draw_outcome(rules: Record, game: Record, bits: int) -> int:
    public = game.public
    if public.phase == CARD:
        return draw_from(public.deck, int(public.deck_size), bits)
    seat, own = int(public.turn), game.private[public.turn]
    source, cards = own.side_deck, int(rules.deck_cards[seat] - public.hand_sizes[seat])
    if public.phase == OFFER:
        source = own.pool
        cards = int(rules.kinds * rules.pool_copies - public.picks[seat] - own.offer_count)
    return draw_from(source, cards, bits)


@kernel
def draw_label(public: Record) -> int:
    """Names a draw by round, seat and count, so an extra card shifts nobody else's."""
    seat = int(public.turn)
    if public.phase != CARD:
        return seat << 16 | int(public.setup_draws[seat])
    return (int(public.rounds_played) + 1) << 20 | seat << 16 | int(public.main_cards[seat])


# Legal moves. Every decision is an action of the same number.


@kernel
def can_pick(rules: Record, own: Record, kind: int) -> bool:
    return bool((own.pool[kind] if rules.deck_mode == BUILD else own.offers[kind]) > 0)


@kernel
def is_legal(rules: Record, public: Record, own: Record, move: int) -> bool:
    if move >= rules.first_pick:
        return bool(public.phase == PICK and can_pick(rules, own, move - rules.first_pick))
    if move >= FIRST_PLAY:
        return bool(public.may_play and own.hand[rules.action_kind[move]] > 0)
    return bool(public.phase == TURN)


@kernel
def move_of(rules: Record, public: Record, own: Record, action: int) -> int:
    return action if is_legal(rules, public, own, action) else NO_MOVE


@kernel
def action_of(rules: Record, public: Record, move: int) -> int:
    return move


@kernel
def write_mask(rules: Record, public: Record, own: Record, mask: Masks) -> None:
    if public.phase == PICK:
        for kind in range(rules.kinds):
            mask[rules.first_pick + kind] = can_pick(rules, own, kind)
        return
    write_plays(rules, own, public.may_play, mask)
    mask[END] = mask[STAND] = 1
