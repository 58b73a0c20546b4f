"""`resample` against the exact odds, found by trying every history that fits."""

import collections
import itertools

import numpy as np
import pytest
from scipy import stats

import sevens
from games.test_seven_and_a_half import deal, table
from games.variants import LUCKLESS, SEVEN_AND_A_HALF, play, walk
from sevens.core.state import record_of

SAMPLES = 400
RECENT_MOVES = 14


def outcome(state):
    """What is compared: every card on the table, and the latest of the history."""
    return state.render(), *state.history()[-RECENT_MOVES:]


def cards_that_make(state, move):
    """A move that gives up or takes a card stands for each physical card that it could be."""
    verb, _, rest = move.partition(" ")
    own = record_of(state).private[state.actor]
    if verb in ("play", "pick"):
        options = state.rules.options
        source = own.hand if verb == "play" else own.offers if options.deck == "draft" else own.pool
        return int(source[options.pool.index(rest.split()[0])])
    return 2 if move == "swap low" and "swap high" not in state.legal_moves() else 1


def exact_odds(state, seat):
    replay, fitting = sevens.new_game(state.rules), [(sevens.new_game(state.rules), 1.0)]
    for true_move in state.history():
        seen, merged = play(replay, true_move).information_state(seat), {}
        hidden = not seen.rpartition("; ")[2].startswith(true_move)
        for earlier, weight in fitting:
            odds, legal = earlier.chance_outcomes(), earlier.legal_moves()
            for move in legal if hidden else set(legal) & {true_move}:
                later = play(earlier.copy(), move)
                if later.information_state(seat) == seen:
                    share = odds[move] if odds else cards_that_make(earlier, move)
                    merged.setdefault(outcome(later), [later, 0.0])[1] += weight * share
        fitting = list(merged.values())
    total = sum(weight for _, weight in fitting)
    return {outcome(each): weight / total for each, weight in fitting}


def assert_resamples_by_the_odds(state, seat):
    odds, rng = exact_odds(state, seat), np.random.default_rng(0)
    assert len(odds) > 1
    drawn = collections.Counter(outcome(state.resample(seat, rng)) for _ in range(SAMPLES))
    assert set(drawn) <= set(odds)
    # Outcomes are pooled into a few bins: once by the cards on the table, once by their odds.
    for order in (sorted(odds), sorted(odds, key=odds.get)):
        bins = (np.cumsum([odds[each] for each in order]) * 10 - 1e-9).astype(int)
        expected = np.bincount(bins, [odds[each] * SAMPLES for each in order])
        observed = np.bincount(bins, [drawn[each] for each in order])
        assert stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-4


SMALL_POOL = {"pool": ["+1", "-2", "+-3"], "hand_size": 2, "side_deck_size": 3}
A_PLAY = "card 5, play +1 +1, end, card 3"


@pytest.mark.parametrize(
    ("options", "moves"),
    [
        (SMALL_POOL, f"hand +1, hand -2, hand +1, hand +1, {A_PLAY}"),
        (
            {"hand_size": 2, "side_decks": [["+1", "+1", "+1", "-2", "+3"], ["+1", "+1"]]},
            f"hand +1, hand -2, hand +1, hand +1, {A_PLAY}",
        ),
        (
            SMALL_POOL | {"deck": "build"},
            f"{'pick +1, pick +1, pick -2, hand +1, hand -2, ' * 2}{A_PLAY}",
        ),
        (
            SMALL_POOL | {"deck": "draft", "offer_size": 2, "side_deck_size": 2},
            "offer +1, offer -2, pick +1, offer +1, offer -2, pick -2, hand -2, hand +1, " * 2
            + A_PLAY,
        ),
        (SMALL_POOL | {"deck": "draft"}, "offer +1, offer -2, offer -2, pick +1, offer +1"),
    ],
    ids=["random", "given", "build", "draft", "mid-draft"],
)
def test_luckless_seven(options, moves):
    assert_resamples_by_the_odds(play(sevens.new_game(LUCKLESS, **options), moves), seat=1)


FEW_VALUES = {"pack": {0.5: 24, 3: 14, 5: 6}, "hits_face_up": False}


@pytest.mark.parametrize(
    "moves",
    [
        "swap high, card 0.5",
        "keep, bet 1",  # it is not bust
        "swap low, card 0.5, bet 2, hit, card 0.5, hit, card 3, close",
        "swap both, card 0.5, card 3, bet 2, hit, card 5",  # all is shown but the order
    ],
)
def test_seven_and_a_half(moves):
    assert_resamples_by_the_odds(play(table("0.5 3 3 3", **FEW_VALUES), moves), seat=0)


@pytest.mark.parametrize(("seed", "seat", "delay"), [(0, 0, 5), (1, 1, 3), (2, 2, 6)])
def test_seven_and_a_half_after_a_reshuffle(seed, seat, delay):
    rules = sevens.Rules(SEVEN_AND_A_HALF, seats=3, pack={1: 26, 3: 18}, hits_face_up=False)
    later = itertools.dropwhile(lambda s: not record_of(s).public.passes_done, walk(rules, seed))
    assert_resamples_by_the_odds(next(itertools.islice(later, delay, None)), seat)


def test_a_reshuffle_can_give_the_hidden_cards_away():
    state = sevens.new_game(SEVEN_AND_A_HALF, seats=2, pack={1: 42, 7: 2})
    for _ in range(10):
        play(deal(state, "1 1 1 1"), "keep, bet 1, close, close")
    deal(state, "1 1 7 7")
    assert state.resample(1, np.random.default_rng(0)).history()[-2:] == ["card 7", "card 7"]
