"""The scripted players: worked decisions, and their known scores."""

import collections
import math

import numpy as np
import pytest
from scipy import stats

import sevens
import sevens_agents
from games.test_luckless_seven import dealt
from games.test_seven_and_a_half import table
from games.variants import LUCKLESS, SEVEN_AND_A_HALF, play


def choice(name, state):
    return sevens_agents.load(name, state.rules).choose(state, np.random.default_rng(0))


def facing(total, hand, stood_on=None):
    """Seat 0 is to decide on `total`, against a seat that has stood or is still drawing."""
    state = dealt(hand, top_card=20)
    rival = f"card {stood_on}, stand" if stood_on else "card 1, end"
    return play(state, f"card {total // 2}, end, {rival}, card {total - total // 2}")


@pytest.mark.parametrize(
    ("total", "hand", "stood_on", "threshold", "heuristic"),
    [
        (16, "+1", None, "end", "end"),
        (17, "+1", None, "stand", "stand"),
        (17, "+2 1&3", None, "stand", "play 1&3 +3"),
        (16, "1&3 +3", None, "end", "play +3 +3"),  # the first in action order
        (19, "+1", None, "stand", "stand"),  # inside the goal already
        (22, "-6 +-1", None, "stand", "play -6 -6"),  # any rescue will do
        (24, "-3", None, "stand", "stand"),
        (12, "+6", 11, "end", "stand"),
        (12, "+2 +6", 13, "end", "play +6 +6"),
        (18, "+1", 19, "stand", "end"),  # a tie is not the goal
        (18, "+2", 20, "stand", "play +2 +2"),  # unless it is the best there is
        (16, "-1", 16, "end", "stand"),
        (15, "-1", 15, "end", "end"),
    ],
)
def test_luckless_seven_decisions(total, hand, stood_on, threshold, heuristic):
    state = facing(total, hand, stood_on)
    assert (choice("threshold", state), choice("heuristic", state)) == (threshold, heuristic)


@pytest.mark.parametrize("name", ["threshold", "heuristic"])
def test_picks_go_flip_minus_dual_plus_in_pool_order(name):
    pool = ["+1", "1&2", "-5", "-1", "+-6", "+-2"]
    state = sevens.new_game(LUCKLESS, deck="build", pool=pool, pool_copies=1, side_deck_size=6)
    for card in ("+-6", "+-2", "-5", "-1", "1&2", "+1"):
        assert choice(name, state) == f"pick {card}"
        state.apply(f"pick {card}")


@pytest.mark.parametrize(
    ("cards", "moves", "threshold", "heuristic"),
    [
        ("1 2 1 1", "", "keep", "keep"),
        ("3 0.5 1 1", "", "keep", "swap high"),
        ("2 2 1 1", "", "keep", "swap low"),
        ("1 5 1 1", "", "keep", "keep"),
        ("7 0.5 1 1", "", "keep", "keep"),
        ("6 2 1 1", "", "swap high", "swap low"),
        ("5 3 1 1", "", "swap high", "swap high"),
        ("4 4 1 1", "", "swap low", "swap low"),
        ("3 4 1 1", "keep", "bet 1", "bet 5"),
        ("6 0.5 1 1", "keep", "bet 1", "bet 3"),
        ("5 0.5 1 1", "keep", "bet 1", "bet 1"),
        ("4 4 1 1", "keep", "bet 1", "bet 1"),
        ("4 0.5 1 1", "keep, bet 1", "hit", "hit"),
        ("4 0.5 1 1", "keep, bet 1, hit, card 0.5", "close", "close"),
        ("1 1 4 0.5", "keep, bet 1, close", "hit", "hit"),
        ("1 1 4 1", "keep, bet 1, close", "close", "close"),
        ("1 1 4 2", "keep, bet 2, close", "close", "hit"),
        ("1 1 6 0.5", "keep, bet 2, close", "close", "close"),
    ],
)
def test_seven_and_a_half_decisions(cards, moves, threshold, heuristic):
    state = play(table(cards), moves) if moves else table(cards)
    assert (choice("threshold", state), choice("heuristic", state)) == (threshold, heuristic)


@pytest.mark.parametrize(
    "position",
    [
        lambda: facing(10, "+1 +1 +-2 1&2"),
        lambda: play(sevens.new_game(LUCKLESS, deck="draft"), "offer +1, offer +1, offer -4"),
        lambda: table("3 3 1 1"),
        lambda: play(table("3 4 1 1", ante=11), "keep"),
    ],
)
def test_random_makes_each_legal_move_equally_often(position):
    state, rng = position(), np.random.default_rng(0)
    agent = sevens_agents.load("random", state.rules)
    counts = collections.Counter(agent.choose(state, rng) for _ in range(800))
    assert set(counts) == set(state.legal_moves())
    assert stats.chisquare(list(counts.values())).pvalue > 1e-4


@pytest.mark.parametrize(
    ("game", "agent", "opponent", "known", "known_error"),
    [
        (LUCKLESS, "threshold", "random", 0.5118, 0.0027),
        (LUCKLESS, "heuristic", "threshold", 0.8970, 0.0014),
        (SEVEN_AND_A_HALF, "threshold", "random", 61.5, 1.2),
        (SEVEN_AND_A_HALF, "heuristic", "threshold", 123.40, 0.39),
    ],
)
def test_scores_match_a_separate_implementation(game, agent, opponent, known, known_error):
    rules = sevens.Rules(game)
    (score,) = sevens_agents.evaluate(agent, rules, against=[opponent], games=100_000, seed=0)
    error = math.hypot(known_error, (score.high - score.low) / (2 * 1.96))
    assert score.mean == pytest.approx(known, abs=3.5 * error)
