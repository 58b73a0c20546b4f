"""The arithmetic that observations do for the learner, against brute force."""

import itertools

import numpy as np
import pytest

import sevens
from games.variants import LUCKLESS, SEVEN_AND_A_HALF, field, play, positions, variants_of
from sevens.core.state import record_of

VALUES = np.array([0.5, 1, 2, 3, 4, 5, 6, 7])


def assert_fields(state, seat, expected):
    observation, fields = state.observe(seat), state.rules.observation_fields
    for name, values in expected.items():
        assert observation[fields[name]] == pytest.approx(np.ravel(values), abs=1e-5), name


def hand_values(state, seat):
    held = zip(state.rules.options.pool, record_of(state).private[seat].hand, strict=False)
    cards = {card for card, copies in held if copies}
    plays = [action.split() for action in state.rules.actions if action.startswith("play")]
    return {int(value) for _, card, value in plays if card in cards}


def next_card_odds(state):
    options, public = state.rules.options, record_of(state).public
    copies = public.deck[: options.top_card].astype(int)
    if not copies.any():  # the next card comes from a new deck
        copies += options.copies
        for seat, count in enumerate(public.table_cards):
            values, kinds = public.table_values[seat, :count], public.table_kinds[seat, :count]
            np.subtract.at(copies, values[kinds < 0] - 1, 1)
    return dict(enumerate(copies / copies.sum(), 1))


def luckless_fields(state, seat):
    options, public = state.rules.options, record_of(state).public
    target, total, rival = options.target, int(public.totals[seat]), int(public.totals[1 - seat])
    odds, values = next_card_odds(state), hand_values(state, seat)
    helps = {0} | (values if public.table_cards[seat] + 1 < options.table_size else set())

    def chance_of(lowest, highest, changes=(0,), start=total):
        return sum(
            p
            for card, p in odds.items()
            if any(lowest <= start + card + c <= highest for c in changes)
        )

    goals = [target - under for under in range(4)]
    expected = {
        "totals": [total / target, rival / target],
        "gap": np.arange(-7, 16) == np.clip(target - total, -7, 15),
        "bust_odds": [
            chance_of(target + 1, np.inf),
            1 - chance_of(-np.inf, target, helps),
            chance_of(target + 1, np.inf, start=rival),
        ],
        "draw_odds": [*(chance_of(goal, goal) for goal in goals), chance_of(rival + 1, target)],
    }
    if options.hand_size:
        plays = state.legal_moves()[2:] if state.actor == seat else []
        reached = {total + int(move.split()[-1]) for move in plays}
        against_stood = reached if public.stood[1 - seat] else set()
        top = options.top_side_value
        expected |= {
            "playable": [value in values for value in range(-top, top + 1) if value],
            "may_play": bool(plays),
            "best_play": [
                *(goal in reached for goal in goals),
                rival in against_stood,
                any(rival < each <= target for each in against_stood),
            ],
            "rescue_odds": [chance_of(goal, target, helps) for goal in (*goals[:2], rival + 1)],
        }
    return {name: np.array(values, float) for name, values in expected.items()}


@variants_of(LUCKLESS)
def test_luckless_seven(rules):
    checked = 0
    for state in positions(rules, 230, every=3):
        if record_of(state).public.table_cards.any() and state.actor != sevens.OVER:
            seat = state.actor if state.actor >= 0 else checked % 2
            assert_fields(state, seat, luckless_fields(state, seat))
            checked += 1
    assert checked > 10


def test_luckless_seven_odds_look_ahead_to_a_new_deck():
    options = {"top_card": 3, "copies": 2, "table_size": 3, "target": 5, "reshuffle": "empty"}
    state = sevens.new_game(LUCKLESS, hand_size=0, **options)
    play(state, "card 1, stand, card 1, stand, card 2, stand, card 2, end, card 3, stand, card 3")
    assert field(state, 0, "bust_odds")[0] == pytest.approx(1 / 5)


def seven_and_a_half_fields(state, seat):
    """Before the first shuffle, each card that a seat has not seen is as likely to come next."""
    game = record_of(state)
    public, own = game.public, game.private[seat]
    unseen = np.diff(game.pack_up_to, prepend=0).astype(int)
    for hand, other in enumerate(game.private):
        np.add.at(unseen, other.cards[: other.count], hand != seat)
    odds, cards = unseen / unseen.sum(), VALUES[own.cards[: own.count]]
    side = 1 if seat == public.dealer else 0
    total = cards.sum() + VALUES[public.up_cards[side, : public.up_count[side]]].sum()

    def draw_on(start):
        after = start + VALUES
        return [odds[after > 7.5].sum(), odds[(after >= 6) & (after <= 7.5)].sum()]

    expected = {
        "odds": 4 * odds,
        "odds_up_to": odds.cumsum(),
        "draw_odds": draw_on(total),
        "total": np.arange(1, 17) == min(2 * total, 16),
    }
    if "keep" in state.legal_moves():
        expected["swap_odds"] = draw_on(cards.max()) + draw_on(cards.min())
    if len(cards):
        pairs = np.outer(unseen, unseen) - np.diag(unseen)
        pairs, sums = pairs / pairs.sum(), np.add.outer(VALUES, VALUES)
        beats = (sums >= total) & (sums <= 7.5)
        expected["dealer_odds"] = [pairs[sums > 7.5].sum(), pairs[beats].sum()]
    return {name: np.array(values, float) for name, values in expected.items()}


@variants_of(SEVEN_AND_A_HALF)
def test_seven_and_a_half_before_the_first_shuffle(rules):
    checked = 0
    for state in positions(rules.replace(passes=1, restart_passes=False), 300):
        if state.actor >= 0 and not record_of(state).public.passes_done:
            assert_fields(state, state.actor, seven_and_a_half_fields(state, state.actor))
            checked += 1
    assert checked > 10


def test_seven_and_a_half_odds_stay_near_the_truth_after_a_shuffle():
    """They are then an estimate. The truth is the mean pack over redrawn games."""
    rng, errors = np.random.default_rng(0), []
    fresh = (
        state
        for state in positions(sevens.Rules(SEVEN_AND_A_HALF, passes=2), 100_000)
        if state.actor >= 0 and record_of(state).public.held_over_count.any()
    )
    for state in itertools.islice(fresh, 0, 60, 5):
        sums = [record_of(state.resample(state.actor, rng)).pack_up_to for _ in range(40)]
        packs = np.diff(np.mean(sums, 0), prepend=0)
        errors.append(np.abs(packs / packs.sum() - field(state, state.actor, "odds") / 4).sum() / 2)
    assert np.mean(errors) < 0.02
