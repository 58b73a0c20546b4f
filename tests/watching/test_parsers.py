"""Seeded properties of the card and move parsers, and of what a person may type."""

import functools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sevens import SevensError
from sevens.games.luckless_seven.cards import card_values, read_card
from sevens_agents.play.typed_moves import menu, read_move
from watching.positions import HALF, LUCKLESS, VARIANTS, after, new_game, positions

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
VALUES = st.integers(1, 10)
SPACES = st.text(" \t\N{NO-BREAK SPACE}", max_size=2)
WORDS = "play pick hand offer card bet swap low hit end stand s 1 3 0.5 +3 -3 +-3 1&5 1e1 nan max"
JUNK = (
    st.text(max_size=12)
    | st.text("+-±&/ .e_0123456789²", max_size=7)
    | st.lists(st.sampled_from(WORDS.split()), max_size=3).map(" ".join)
)
SIGNS = {
    "+": ["+", ""],
    "-": ["-", "\N{MINUS SIGN}", "\N{EN DASH}"],
    "+-": ["+-", "±", "+/-", "+\N{MINUS SIGN}"],
}


@functools.cache
def states():
    return [state for variant in VARIANTS for state in list(positions(new_game(variant), 0))[:-1]]


STATES = st.integers(0, 10_000).map(lambda place: states()[place % len(states())].copy())


@SEEDED
@given(st.sampled_from(list(SIGNS)), VALUES, SPACES, SPACES, st.data())
def test_every_spelling_of_a_signed_card_is_that_card(sign, value, before, between, data):
    card = read_card(f"{before}{data.draw(st.sampled_from(SIGNS[sign]))}{between}{value}{before}")
    assert card == f"{sign}{value}"
    assert card_values(card) == tuple(int(f"{one}{value}") for one in sign)


@SEEDED
@given(st.lists(VALUES, min_size=2, max_size=2, unique=True), SPACES)
def test_a_dual_card_reads_in_either_order(values, space):
    card = read_card(f"{values[0]}{space}&{space}{values[1]}")
    assert card_values(card) == tuple(sorted(values))


@SEEDED
@given(JUNK | st.integers() | st.floats() | st.booleans() | st.none())
def test_anything_is_a_card_in_range_or_is_refused(value):
    try:
        card = read_card(value)
    except SevensError:
        return
    assert read_card(card) == card
    assert all(1 <= abs(number) <= 10 for number in card_values(card))


@SEEDED
@given(STATES, SPACES, st.sampled_from([str.upper, str.title, str]), st.data())
def test_a_legal_move_reads_in_any_case_and_spacing(state, space, case, data):
    move = data.draw(st.sampled_from(state.legal_moves()))
    typed = space + case(move).replace(" ", " " + space).replace("+-", "±") + space
    if state.actor >= 0:
        assert read_move(state, typed) == move
    state.apply(typed)
    assert state.history()[-1] == move


@SEEDED
@given(STATES, JUNK | st.integers() | st.none())
def test_anything_is_a_legal_move_or_changes_nothing(state, move):
    legal, history, table = state.legal_moves(), state.history(), state.render()
    try:
        state.apply(move)
    except SevensError:
        assert (state.history(), state.render()) == (history, table)
    else:
        assert state.history()[-1] in legal


@SEEDED
@given(STATES, JUNK)
def test_anything_typed_is_a_legal_move_or_is_refused(state, typed):
    try:
        move = read_move(state, typed)
    except SevensError:
        return
    assert move in state.legal_moves()


def situation(name):
    hands = "hand +3, hand +-3, hand 1&5, hand -2, " * 2
    deal = "card 4, card 1, card 3, card 2"
    game, moves, options = {
        "turn": (LUCKLESS, hands + "card 7", {}),
        "pick": (LUCKLESS, "offer +3, offer +-3, offer 1&5", {"deck": "draft"}),
        "swap": (HALF, deal, {"seats": 2}),
        "bet": (HALF, deal + ", keep", {"seats": 2, "ante": 25}),
        "duel": (HALF, deal + ", keep, bet 1", {"seats": 2}),
    }[name]
    return after(game, moves, **options)


@pytest.mark.parametrize(
    ("name", "meanings"),
    [
        ("turn", {"e": "end", "ST": "stand", "3": "play +3 +3", "p -2": "play -2 -2"}),
        ("turn", {"-3": "play +-3 -3", "±3 +3": "play +-3 +3", "5": "play 1&5 +5"}),
        ("pick", {"3": "pick +3", "p ±3": "pick +-3", "5 & 1": "pick 1&5"}),
        ("swap", {"k": "keep", "l": "swap low", "h": "swap high", "s b": "swap both"}),
        ("bet", {"17": "bet 17", "b 2e1": "bet 20", "max": "bet 25", "bet all": "bet 25"}),
        ("duel", {"h": "hit", "c": "close"}),
    ],
)
def test_shorthands(name, meanings):
    assert {typed: read_move(situation(name), typed) for typed in meanings} == meanings


@pytest.mark.parametrize(
    ("name", "typed", "answer"),
    [
        ("turn", "+-3", r"could be play \+-3 \+3 or play \+-3 -3"),
        ("turn", "stnad", "Did you mean 'stand'"),
        ("turn", "stand 3", "not a move"),
        ("turn", "+6", "not a move"),
        ("swap", "swap", "could be swap low or swap high or swap both"),
        ("swap", "keep low", "not a move"),
        ("bet", "26", r"not a move that you can make now\.$"),
        ("bet", "0", "not a move"),
        ("duel", "max", "not a move"),
    ],
)
def test_nothing_unclear_is_guessed(name, typed, answer):
    with pytest.raises(SevensError, match=answer):
        read_move(situation(name), typed)


def test_the_menu_is_short():
    assert menu(situation("bet").legal_moves()) == "bet 1 to 25"
    assert menu(situation("swap").legal_moves()) == "keep, swap low | high | both"
    assert menu(["hit", "hit down", "stand"]) == "hit, hit down, stand"
