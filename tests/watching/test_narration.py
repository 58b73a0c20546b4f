import re

import numpy as np
import pytest

from sevens.core.spectator import Spectator
from sevens.rendering.text import as_text
from sevens_agents.play.scenes import scenes_of
from watching.positions import HALF, LUCKLESS, VARIANTS, after, finished


def story(state, seat=None):
    """Each remark, and the table that goes with it, as text."""
    spectator = Spectator(state.rules, seat)
    scenes = [scene for _, scene in scenes_of(state, spectator)]
    return [(text, as_text(scene.view)) for scene in scenes for text, _ in scene.lines]


def words(state, seat=None):
    return [text for text, _ in story(state, seat)]


@pytest.mark.parametrize("variant", VARIANTS)
def test_hidden_cards_change_no_word_and_no_table(variant):
    rng = np.random.default_rng(0)
    for seed, agent in enumerate(["random", "heuristic"]):
        state = finished(variant, seed, agent)
        for seat in range(2):
            assert story(state, seat) == story(state.resample(seat, rng), seat)


@pytest.mark.parametrize("variant", ["half", "hidden-hits", "crowd"])
@pytest.mark.parametrize("seed", range(3))
def test_the_chips_told_of_add_up_to_the_returns(variant, seed):
    state = finished(variant, seed, "heuristic")
    seats, ante = state.rules.seats, state.rules.options.ante
    chips = np.zeros(seats)
    for text in words(state, 0):
        if duel := re.match(r"seat (\d) (won|lost) (\d+) with (.*) = ([\d.]+),", text):
            chips[int(duel[1])] += int(duel[3]) * (1 if duel[2] == "won" else -1)
            assert sum(map(float, duel[4].split(" + "))) == float(duel[5])
        elif "antes make the pot" in text:
            chips -= [ante * (f"seat {seat}" not in text) for seat in range(seats)]
        elif last := re.match(r"game over: seat (\d), as dealer, kept the pot of (\d+)", text):
            chips[int(last[1])] += int(last[2])
    assert chips.tolist() == state.returns()


@pytest.mark.parametrize("seed", range(3))
def test_each_pass_and_the_last_ten_cards_are_announced_once(seed):
    told = [text for text in words(finished("half", seed, "heuristic"), 0) if "pass" in text]
    assert told == [
        "the discards were shuffled for pass 2 of 2, the last",
        "the last ten cards: only 10 left in the last pass",
        "the last pass is over",
    ]


@pytest.mark.parametrize(
    ("moves", "result", "table"),
    [
        ("card 5, stand, card 5, stand", "round 1 was tied on 5", "table: 5 = 5"),
        ("card 5, stand, card 6, stand", "seat 1 won round 1 by 6 to 5", "table: 6 = 6"),
        (
            "card 5, stand, card 9, end, card 4, end",
            "seat 0 won round 1 as seat 1 went bust on 13",
            "table: 9 4 = 13",
        ),
        (
            "card 5, stand, card 1, end, card 2, play +-3 -3",
            "seat 1 won round 1 with a full table of 3 cards",
            "table: 1 2 -3 = 0",
        ),
        (
            "card 5, stand, card 1, end, card 2, end, card 10",
            "seat 0 won round 1 as seat 1 went bust on 13 with a full table",
            "table: 1 2 10 = 13",
        ),
    ],
)
def test_a_round_is_shown_as_it_ended(moves, result, table):
    state = after(LUCKLESS, f"hand +1, hand +-3, {moves}", hand_size=1, table_size=3, target=12)
    (told, shown), (following, cleared) = story(state, 0)[-2:]
    assert told == result
    assert table in shown
    assert following == "round 2, opened by seat 1"
    assert table not in cleared


@pytest.mark.parametrize(
    ("moves", "result", "dealers"),
    [
        ("hit, card 7", "lost 2 with 1 + 4 + 7 = 12, bust", "[?] [?]"),
        ("close, close", "lost 2 with 1 + 4 = 5, as a tie is the dealer's", "2 3 = 5"),
        ("close, hit, card 1, close", "lost 2 with 1 + 4 = 5, against 6", "2 3 1 = 6"),
        ("close, hit, card 6", "won 2 with 1 + 4 = 5, as the dealer went bust", "2 3 6 = 11"),
        ("hit, card 0.5, close, close", "won 2 with 1 + 4 + 0.5 = 5.5, against 5", "2 3 = 5"),
    ],
)
def test_a_duel_is_shown_as_it_ended(moves, result, dealers):
    state = after(HALF, f"card 4, card 1, card 3, card 2, keep, bet 2, {moves}", seats=2)
    assert f"{dealers}  (dealer" in dict(story(state, 0))[f"seat 1 {result}"]


def test_a_new_dealer_and_the_waiting_players_discards_are_told():
    deal = "card 7, card 0.5, card 2, card 1, card 6, card 6"
    assert words(after(HALF, f"{deal}, keep, bet 10, close", seats=3), 0)[-3:] == [
        "seat 1 took the whole pot and became the dealer",
        "seat 2 discarded 1 and 2",
        "round 2, dealt by seat 1: antes make the pot 10",
    ]


def test_only_its_owner_is_told_of_a_private_card():
    state = after(LUCKLESS, "offer 2&6, pick 2&6", deck="draft", offer_size=1)
    assert "seat 0 picked 2&6, card 1 of 12" in words(state, 0)
    assert words(state) == words(state, 0)
    assert "2&6" not in str(story(state, 1))


def test_a_hand_against_the_banker_is_told_from_one_seat():
    moves = "card 2, card 5, bet 3, hit down, card 5, hit, card 0.5, hit, card 1, stand"
    assert words(after("siete-y-media", moves, seats=2), 0)[1:] == [
        "hand 1, banked by seat 0",
        "seat 1 bet 3",
        "seat 1 hit down",
        "seat 1 turned up 2: 2 showing",
        "seat 1 got a card face down",
        "seat 1 hit",
        "seat 1 got 0.5",
        "seat 1 turned up 5: 7.5 showing",
        "seat 0 turned up 5: 5 showing",
        "seat 0 hit",
        "seat 0 got 1",
        "seat 0 stood",
        "seat 1 won 6 on 7.5, against 6, paid double",
        "the bank passed to seat 1",
    ]
