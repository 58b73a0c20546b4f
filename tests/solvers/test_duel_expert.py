"""The Seven and a Half expert."""

import copy
import pickle

import numpy as np
import pytest

import sevens
import sevens_agents
from scripts.seven_and_a_half import scripts
from sevens.core.rules import Rules
from sevens.errors import SevensError

RULES = Rules("seven-and-a-half")
EXPERT = sevens_agents.load("expert", RULES)


def score(agent, opponent, rules=RULES, games=4000):
    return sevens_agents.evaluate(agent, rules, against=opponent, games=games)[0]


def move_after(moves, **options):
    """The expert's move with two seats. A bare number is a card."""
    state = sevens.new_game("seven-and-a-half", **({"seats": 2} | options))
    for move in moves.split(", "):
        state.apply(f"card {move}" if move[0].isdigit() else move)
    return EXPERT.choose(state, np.random.default_rng(0))


def test_it_beats_the_heuristic_by_fifteen_chips():
    assert score(EXPERT, "heuristic").low > 15


@pytest.mark.parametrize(
    "options",
    [
        *({"seats": seats} for seats in (2, 3, 8)),
        {"passes": 1},
        {"hits_face_up": False},
        {"bets": "exact", "chips": 20},
        {"ante": 50},
        {"max_duels": 3},
        {"restart_passes": True, "passes": 1},
        {"pack": {3: 22, 4: 22}},
        {"pack": {0.5: 20, 1: 12, 2: 12}},
    ],
    ids=str,
)
def test_it_wins_under_other_options(options):
    assert score(EXPERT, "heuristic", RULES.replace(**options), games=2000).low > 0


@pytest.mark.parametrize("name", scripts(RULES))
def test_it_beats_scripts_that_it_was_not_tuned_on(name):
    assert score(EXPERT, scripts(RULES)[name], games=12_000).low > 0


def test_some_of_those_scripts_beat_the_heuristic():
    assert sum(score(script, "heuristic").low > 0 for script in scripts(RULES).values()) >= 2


@pytest.mark.parametrize(
    "options",
    [
        {"pack": {7: 44}},
        {"pack": {0.5: 44}, "seats": 8, "hits_face_up": False},
        {"chips": 2, "ante": 1},
        {"pack": {0.5: 1, 7: 1999}, "passes": 1, "bets": "exact"},
    ],
    ids=str,
)
def test_it_and_the_scripts_play_legally_at_the_limits(options):
    rules = RULES.replace(**options)
    for opponent in ("random", *scripts(rules).values()):
        assert score(EXPERT, opponent, rules, games=16).truncated == 0


def test_as_dealer_it_reads_the_bet():
    dealer_on_four_and_a_half = "0.5, 4, 0.5, 4, swap high, 6, bet {}, close"
    assert move_after(dealer_on_four_and_a_half.format(1), ante=20) == "close"
    assert move_after(dealer_on_four_and_a_half.format(20), ante=20) == "hit"


def test_it_counts_the_pack():
    """The same poor hand bluffs only while the cards that bust the dealer are still to come."""
    sevens_gone = "7, 7, 3, 3, swap both, 7, 7, bet 1"
    low_cards_gone = "1, 1, 3, 3, swap both, 1, 2, bet 1, hit, 0.5, hit, 0.5, hit, 4"
    assert move_after(f"{sevens_gone}, 2, 2, keep", max_duels=2) == "bet 1"
    assert move_after(f"{low_cards_gone}, 2, 2, keep", max_duels=2) == "bet 11"


def test_it_bets_the_pot_on_a_poor_hand_to_be_dealer_at_the_end():
    poor_hand = "7, 7, 3, 3, swap both, 4, 0.5"
    assert move_after(poor_hand, max_duels=1) == "bet 1"
    assert move_after(poor_hand, max_duels=2) == "bet 5"


@pytest.mark.parametrize("face_up", [True, False])
def test_its_move_depends_on_its_own_view_alone(face_up):
    rng = np.random.default_rng(1)
    state = sevens.new_game(RULES, passes=2, hits_face_up=face_up)
    while state.actor != sevens.OVER:
        if state.actor == sevens.CHANCE:
            odds = state.chance_outcomes()
            state.apply(rng.choice(list(odds), p=list(odds.values())))
            continue
        move = EXPERT.choose(state, rng)
        assert EXPERT.choose(state.resample(state.actor, rng), rng) == move
        state.apply(move)


def test_copies_play_the_same():
    expected = score(EXPERT, "heuristic", games=40)
    for twin in copy.deepcopy(EXPERT), pickle.loads(pickle.dumps(EXPERT)):
        assert score(twin, "heuristic", games=40) == expected


def test_it_refuses_the_other_game():
    with pytest.raises(SevensError, match="plays seven-and-a-half"):
        EXPERT.check_rules(Rules("luckless-seven"))
