"""The rules of Seven and a Half."""

from sevens.engine.jit import kernel
from sevens.engine.records import CHANCE, NOBODY, OVER, Record
from sevens.engine.streams import draw_from
from sevens.games.seven_and_a_half.cards import (
    complete_pass,
    discard,
    discard_face_up,
    discard_hand,
    lay_face_down,
    lay_face_up,
    take_from_pack,
    turn_up_dealer,
)
from sevens.games.seven_and_a_half.records import (
    BEST_TOTAL,
    BET,
    CLOSE,
    DEAL,
    DEALER_CARD,
    DEALER_HAND,
    DEALER_SIDE,
    DEALER_TURN,
    ENDED,
    FIRST_BET,
    HIT,
    KEEP,
    NOT_SWAPPED_YET,
    PLAYER_CARD,
    PLAYER_SIDE,
    PLAYER_TURN,
    RANKS,
    SWAP,
    SWAP_BOTH,
    SWAP_CARD,
    SWAP_HIGH,
)


@kernel
def start_game(rules: Record, game: Record) -> None:
    public = game.public
    for rank in range(RANKS):
        game.pack[rank] = public.shuffled[rank] = public.unseen[rank] = rules.pack[rank]
    public.pack_size = rules.pack_size
    public.swapped_count = NOT_SWAPPED_YET
    for seat in range(rules.seats):
        public.chips[seat] = rules.chips
    start_round(rules, game)


@kernel
def apply_move(rules: Record, game: Record, move: int) -> None:
    """Make a move that is known to be legal."""
    public = game.public
    dealer_closed = public.phase == DEALER_TURN and move == CLOSE
    if public.actor == CHANCE:
        deal_card(rules, game, move)
    elif public.phase == SWAP:
        swap(game, move)
    elif public.phase == BET:
        public.bet = move - FIRST_BET + 1
        public.phase = PLAYER_TURN
    elif move == HIT and public.phase == PLAYER_TURN:
        await_card(public, PLAYER_CARD, int(public.player))
    elif move == HIT:
        await_card(public, DEALER_CARD, DEALER_HAND)
    elif public.phase == PLAYER_TURN:
        turn_up_dealer(game)
        public.phase, public.actor = DEALER_TURN, public.dealer

    if public.bet > 0:
        judge_duel(rules, game, dealer_closed)
    elif public.passes_done >= rules.passes:
        end_game(game)


@kernel
def seat_return(rules: Record, public: Record, seat: int) -> int:
    return int(public.chips[seat] - rules.chips)


@kernel
def seat_after(rules: Record, seat: int, places: int) -> int:
    later = int(seat) + places
    return later - int(rules.seats) if later >= rules.seats else later


@kernel
def hand_total(public: Record, own: Record) -> int:
    """The total of the player in the duel, whose face-down cards are `own`."""
    return int(own.total + public.up_total[PLAYER_SIDE])


@kernel
def await_card(public: Record, phase: int, receiver: int) -> None:
    public.phase, public.actor, public.receiver = phase, CHANCE, receiver


@kernel
def next_player(rules: Record, public: Record) -> int:
    for places in range(1, rules.seats):
        if public.waiting[seat_after(rules, public.dealer, places)]:
            return seat_after(rules, public.dealer, places)
    return NOBODY


@kernel
def start_round(rules: Record, game: Record) -> None:
    public = game.public
    public.rounds += 1
    for seat in range(rules.seats):
        public.waiting[seat] = seat != public.dealer and public.chips[seat] > rules.ante
        public.chips[seat] -= rules.ante * public.waiting[seat]
        public.pot += rules.ante * public.waiting[seat]
    player = next_player(rules, public)
    if player == NOBODY:
        end_game(game)
    else:
        public.player = player
        continue_deal(rules, public)


@kernel
def continue_deal(rules: Record, public: Record) -> None:
    """Deal to the first hand that lacks a card, the dealer's last, or else start the duel."""
    for places in range(1, rules.seats):
        seat = seat_after(rules, public.dealer, places)
        if public.waiting[seat] and public.down_count[seat] < 2:
            await_card(public, DEAL, seat)
            return
    if public.down_count[DEALER_HAND] < 2:
        await_card(public, DEAL, DEALER_HAND)
    else:
        public.phase, public.actor = SWAP, public.player


@kernel
def deal_card(rules: Record, game: Record, rank: int) -> None:
    public, phase = game.public, game.public.phase
    take_from_pack(game, rank)
    if phase == DEALER_CARD:
        lay_face_up(public, DEALER_SIDE, rank)
    elif phase == PLAYER_CARD and rules.hits_face_up:
        lay_face_up(public, PLAYER_SIDE, rank)
    else:
        lay_face_down(game, int(public.receiver), rank)
    if public.pack_size == 0:
        complete_pass(game)

    if phase == DEAL:
        if public.down_count[public.receiver] == 2:
            continue_deal(rules, public)
    elif phase == DEALER_CARD:
        public.phase, public.actor = DEALER_TURN, public.dealer
    elif phase == PLAYER_CARD:
        public.player_hits += 1
        public.phase, public.actor = PLAYER_TURN, public.player
    elif public.down_count[public.player] == 2:
        public.phase, public.actor = BET, public.player


@kernel
def swap(game: Record, move: int) -> None:
    public, player = game.public, int(game.public.player)
    if move == KEEP:
        public.swapped_count = 0
        public.phase = BET
        return
    if move == SWAP_BOTH:
        public.swapped[1] = discard(game, player, 1)
    public.swapped[0] = discard(game, player, 1 if move == SWAP_HIGH else 0)
    public.swapped_count = 2 if move == SWAP_BOTH else 1
    await_card(public, SWAP_CARD, player)


@kernel
def judge_duel(rules: Record, game: Record, dealer_closed: bool) -> None:
    """With the bet down: settle the duel if a side is bust or the dealer has closed."""
    public = game.public
    player_total = hand_total(public, game.private[public.player])
    dealer_total = public.up_total[DEALER_SIDE]
    if player_total > BEST_TOTAL:
        game.tally[public.player].busts += 1
        end_duel(rules, game, False)
    elif dealer_total > BEST_TOTAL:
        game.tally[public.dealer].dealer_busts += 1
        end_duel(rules, game, True)
    elif dealer_closed:
        end_duel(rules, game, player_total > dealer_total)


@kernel
def end_duel(rules: Record, game: Record, player_won: bool) -> None:
    public, player = game.public, int(game.public.player)
    took_pot = player_won and public.bet == public.pot
    tally_duel(game, player_won, took_pot)
    winnings = public.bet if player_won else -public.bet
    public.chips[player] += winnings
    public.pot -= winnings
    public.duels += 1
    public.bet = public.player_hits = public.swapped[0] = public.swapped[1] = 0
    public.swapped_count = NOT_SWAPPED_YET
    public.waiting[player] = False
    discard_hand(game, player)
    discard_face_up(public)

    if took_pot:
        public.dealer = player
        for seat in range(rules.seats):
            discard_hand(game, seat)
            public.waiting[seat] = False
        if rules.restart_passes:
            public.passes_done = 0
    following = next_player(rules, public)
    if public.passes_done >= rules.passes or public.duels == rules.max_duels:
        end_game(game)
    elif following == NOBODY:
        start_round(rules, game)
    else:
        public.player = following
        continue_deal(rules, public)


@kernel
def tally_duel(game: Record, player_won: bool, took_pot: bool) -> None:
    public = game.public
    player, dealer = game.tally[public.player], game.tally[public.dealer]
    player.duels += 1
    player.duels_won += player_won
    player.chips_bet += public.bet
    player.pot_at_bets += public.pot
    player.pots_won += took_pot
    dealer.dealer_duels += 1
    dealer.dealer_wins += not player_won


@kernel
def end_game(game: Record) -> None:
    public = game.public
    public.chips[public.dealer] += public.pot
    public.pot = 0
    game.tally[public.dealer].last_pots = 1
    public.phase, public.actor = ENDED, OVER


# Chance


@kernel
def outcome_count(rules: Record, public: Record) -> int:
    return RANKS


@kernel
def outcome_copies(rules: Record, game: Record, outcome: int) -> int:
    return int(game.pack[outcome])


@kernel
def draw_outcome(rules: Record, game: Record, bits: int) -> int:
    return draw_from(game.pack, int(game.public.pack_size), bits)


@kernel
def draw_label(public: Record) -> int:
    """Names a draw by round, seat, purpose and count, so an extra card shifts nobody else's."""
    for_dealer = public.receiver == DEALER_HAND
    seat = int(public.player if for_dealer else public.receiver)
    count = int(public.down_count[public.receiver])
    if public.phase == PLAYER_CARD:
        count = int(public.player_hits)
    elif public.phase == DEALER_CARD:
        count = int(public.up_count[DEALER_SIDE])
    purpose = 2 * int(public.phase) + int(for_dealer)
    return int(public.rounds) << 16 | seat << 12 | purpose << 8 | count
