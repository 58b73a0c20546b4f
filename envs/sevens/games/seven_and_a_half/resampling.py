"""Resample the Seven and a Half cards that a seat has not seen, by their exact odds.

Each shuffle makes a pack whose contents all can count. Its cards are exchangeable, so hidden ones
may be dealt in any order: hand by hand, keeping only deals that fit what the hand went on to show.
Deals that leave the same cards are merged by weight, which keeps the draw exact and the list short.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sevens.authoring import NO_MOVE
from sevens.games.seven_and_a_half.cards import halves
from sevens.games.seven_and_a_half.events import Seen
from sevens.games.seven_and_a_half.records import (
    BEST_TOTAL,
    BET,
    DEALER_CARD,
    PLAYER_CARD,
    RANKS,
    SWAP_HIGH,
    SWAP_LOW,
    Params,
)


class Step(NamedTuple):
    """A move that bears on a hidden hand."""

    position: int  # in the history
    pack: int  # which shuffle's pack was in use
    seen: Seen


@dataclass
class Hand:
    steps: list[Step] = field(default_factory=list)
    shown: tuple[int, ...] | None = None
    shown_at: int = -1


class Deal(NamedTuple):
    """One way to have dealt the hands so far."""

    taken: tuple[tuple[int, int], ...]  # (pack, rank), from packs that later hands draw on too
    held: tuple[int, ...]  # by the hand being dealt
    weight: float
    moves: tuple[tuple[int, int], ...]  # (position, move)


def resample(
    params: Params, seat: int, seen: Sequence[Seen], rng: np.random.Generator
) -> list[int]:
    """Moves that fit what a seat has seen. A hidden swap is taken to be of a random card."""
    packs, hands = _read(params, seen)
    moves = [entry.move for entry in seen]
    # Hands that have done nothing yet fit any cards, so they take what the others leave.
    bound = [hand for hand in hands if hand.shown or not all(s.seen.face_down for s in hand.steps)]
    last_use = {step.pack: order for order, hand in enumerate(bound) for step in hand.steps}
    deals = [Deal((), (), 1.0, ())]
    for order, hand in enumerate(bound):
        deals = _deal_hand(hand, deals, packs, rng)
        still_needed = (
            deal._replace(held=(), taken=tuple(t for t in deal.taken if last_use[t[0]] > order))
            for deal in deals
        )
        deals = _merge(still_needed, rng)
    for position, move in deals[0].moves:
        moves[position] = move

    draws = [step for hand in hands for step in hand.steps if step.seen.face_down]
    for step in sorted(draws, key=lambda step: moves[step.position] == NO_MOVE):
        pack = packs[step.pack]
        if moves[step.position] == NO_MOVE:
            moves[step.position] = int(rng.choice(np.repeat(np.arange(RANKS), pack)))
        pack[moves[step.position]] -= 1
    return moves


def _read(params: Params, seen: Sequence[Seen]) -> tuple[list[list[int]], list[Hand]]:
    """Each pack less the cards seen to come from it, and the story of each hidden hand."""
    packs: list[list[int]] = [params.pack.tolist()]
    hands: list[Hand] = []
    on_table: dict[int, Hand] = {}
    for position, entry in enumerate(seen):
        dealt = entry.phase <= DEALER_CARD
        if dealt and entry.move != NO_MOVE:
            packs[-1][entry.move] -= 1
        elif dealt and entry.hand not in on_table:
            hands.append(on_table.setdefault(entry.hand, Hand()))
        if entry.hand in on_table and (
            entry.face_down or entry.swapped or entry.phase in (BET, PLAYER_CARD)
        ):
            on_table[entry.hand].steps.append(Step(position, len(packs) - 1, entry))
        for owner, cards in entry.shown:
            if hand := on_table.pop(owner, None):
                hand.shown, hand.shown_at = cards, position
        if entry.new_pack is not None:
            packs.append(list(entry.new_pack))
    return packs, hands


def _deal_hand(
    hand: Hand, deals: list[Deal], packs: list[list[int]], rng: np.random.Generator
) -> list[Deal]:
    swapped = [rank for step in hand.steps for rank in step.seen.swapped]
    ranks = range(RANKS) if hand.shown is None else sorted({*hand.shown, *swapped})
    face_up = 0
    for step in hand.steps:
        if step.seen.face_down:
            deals = _merge(_draw(deals, step, ranks, packs[step.pack]), rng)
        elif step.seen.swapped:
            deals = _merge(_swap(deals, step), rng)
        elif step.seen.phase == PLAYER_CARD:
            face_up += halves(step.seen.move)
        if step.seen.phase in (BET, PLAYER_CARD) and step.position != hand.shown_at:
            # Play went on, so the hand was not bust.
            deals = [d for d in deals if face_up + sum(map(halves, d.held)) <= BEST_TOTAL]
    return [deal for deal in deals if hand.shown in (None, deal.held)]


def _draw(deals: list[Deal], step: Step, ranks: Sequence[int], pack: list[int]) -> Iterator[Deal]:
    for taken, held, weight, moves in deals:
        for rank in ranks:
            if copies := pack[rank] - taken.count((step.pack, rank)):
                yield Deal(
                    tuple(sorted((*taken, (step.pack, rank)))),
                    tuple(sorted((*held, rank))),
                    weight * copies,
                    (*moves, (step.position, rank)),
                )


def _swap(deals: list[Deal], step: Step) -> Iterator[Deal]:
    swapped = step.seen.swapped
    for taken, held, weight, moves in deals:
        if held == swapped:
            yield Deal(taken, (), weight, moves)
        for place in range(2):
            if held[place : place + 1] == swapped:
                move = SWAP_LOW if held[place] == held[0] else SWAP_HIGH
                yield Deal(taken, (held[1 - place],), weight, (*moves, (step.position, move)))


def _merge(deals: Iterator[Deal], rng: np.random.Generator) -> list[Deal]:
    """Of deals with the same future keep one, chosen by weight, with the weight of them all."""
    merged: dict[object, Deal] = {}
    for deal in deals:
        if rival := merged.get(deal[:2]):
            weight = rival.weight + deal.weight
            deal = (deal if rng.random() * weight < deal.weight else rival)._replace(weight=weight)
        merged[deal[:2]] = deal
    total = sum(deal.weight for deal in merged.values())
    return [deal._replace(weight=deal.weight / total) for deal in merged.values()]
