"""Seven and a Half's scripted players. Totals are in halves."""

from sevens.engine.jit import kernel
from sevens.engine.records import HEURISTIC, RANDOM, Record
from sevens.engine.streams import below
from sevens.games.seven_and_a_half.actions import bet_move, largest_bet
from sevens.games.seven_and_a_half.records import (
    BEST_TOTAL,
    BET,
    CLOSE,
    DEALER_SIDE,
    DEALER_TURN,
    HIT,
    KEEP,
    SWAP,
    SWAP_BOTH,
    SWAP_HIGH,
    SWAP_LOW,
)
from sevens.games.seven_and_a_half.rules import hand_total

THREE, FIVE, SIX, SIX_AND_A_HALF, SEVEN = 6, 10, 12, 13, 14


@kernel
def baseline_move(rules: Record, public: Record, own: Record, baseline: int, bits: int) -> int:
    if baseline == RANDOM:
        return random_move(public, own, bits)
    if public.phase == DEALER_TURN:
        goal = SIX_AND_A_HALF if baseline == HEURISTIC and public.bet > 1 else FIVE
        return HIT if public.up_total[DEALER_SIDE] < goal else CLOSE
    total = hand_total(public, own)
    if public.phase == SWAP:
        if baseline == HEURISTIC:
            return heuristic_swap(own)
        return swap_high(own) if total > BEST_TOTAL else KEEP
    if public.phase == BET:
        return bet_move(heuristic_bet(public, total) if baseline == HEURISTIC else 1)
    return HIT if total < FIVE else CLOSE


@kernel
def swap_high(own: Record) -> int:
    return SWAP_LOW if own.cards[0] == own.cards[1] else SWAP_HIGH


@kernel
def random_move(public: Record, own: Record, bits: int) -> int:
    if public.phase == BET:
        return bet_move(1 + below(bits, largest_bet(public)))
    if public.phase != SWAP:
        return HIT + below(bits, 2)
    if own.cards[0] != own.cards[1]:
        return below(bits, 4)
    return (KEEP, SWAP_LOW, SWAP_BOTH)[below(bits, 3)]


@kernel
def heuristic_swap(own: Record) -> int:
    if SIX <= own.total <= BEST_TOTAL or own.total <= THREE:
        return KEEP
    return SWAP_LOW if own.cards[1] >= 6 else swap_high(own)


@kernel
def heuristic_bet(public: Record, total: int) -> int:
    if SEVEN <= total <= BEST_TOTAL:
        return largest_bet(public)
    if SIX <= total < SEVEN:
        return (largest_bet(public) + 1) // 2
    return 1
