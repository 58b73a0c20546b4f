"""Worked hands of Luckless Seven."""

import functools

import pytest

import sevens
from games.variants import LUCKLESS, field, play
from sevens import CHANCE, OVER

ONE_ROUND = {"max_rounds": 1}
TIED_ROUND = "card 5, stand, card 5, stand"
OPENER_WINS = "card 6, stand, card 5, stand"
OPENER_LOSES = "card 4, stand, card 5, stand"


def dealt(first, second=None, **options):
    """A match in which the seats hold these hands."""
    hands = [first.split(), (second or first).split()]
    state = sevens.new_game(LUCKLESS, side_decks=hands, hand_size=len(hands[0]), **options)
    for card in hands[0] + hands[1]:
        state.apply(f"hand {card}")
    return state


def alone(state, cards):
    """Seat 0 takes these cards, while seat 1 stands on a 10."""
    first, *rest = cards
    play(state, f"card {first}, end, card 10, stand")
    return play(state, ", end, ".join(f"card {card}" for card in rest))


def next_to_move(state):
    return play(state.copy(), state.legal_moves()[0]).actor


def test_a_turn_is_a_card_then_at_most_one_side_card_then_end_or_stand():
    state = dealt("+3 -2 +-4 1&5")
    assert state.actor == CHANCE
    assert state.chance_outcomes() == {f"card {value}": 0.1 for value in range(1, 11)}
    state.apply("card 7")
    assert state.actor == 0
    plays = ["+3 +3", "-2 -2", "+-4 +4", "+-4 -4", "1&5 +1", "1&5 +5"]
    assert state.legal_moves() == ["end", "stand", *(f"play {each}" for each in plays)]
    state.apply("play +-4 -4")
    assert (state.actor, state.legal_moves()) == (0, ["end", "stand"])
    assert play(state, "end, card 2").actor == 1
    assert "play +-4 +4" not in play(state, "end, card 2").legal_moves()


def test_a_side_card_rescues_a_total_over_the_target():
    state = alone(dealt("-3", **ONE_ROUND), [10, 10, 3])
    assert play(state.copy(), "play -3 -3, stand").returns() == [1, -1]
    assert play(state.copy(), "stand").returns() == [-1, 1]
    assert play(state.copy(), "end").returns() == [-1, 1]


def test_a_side_card_can_bust_its_owner():
    state = alone(dealt("+3", **ONE_ROUND), [10, 8])
    assert play(state, "play +3 +3").actor == 0
    assert play(state, "stand").returns() == [-1, 1]


def test_nobody_stands_automatically_on_the_target():
    state = alone(dealt("+-1"), [10, 10])
    assert (state.actor, state.legal_moves()[:2]) == (0, ["end", "stand"])
    assert play(state, "end, card 1, play +-1 -1, end, card 1").actor == 0


def test_a_total_may_go_below_zero():
    state = play(dealt("-6", **ONE_ROUND), "card 1, play -6 -6, stand, card 2, play -6 -6, stand")
    assert state.returns() == [-1, 1]  # -5 against -4


def test_no_card_is_dealt_to_a_seat_that_has_stood():
    state = play(dealt("+1"), "card 9, stand")
    for _ in range(3):
        assert play(state, "card 2").actor == 1
        state.apply("end")


@pytest.mark.parametrize(
    ("last_moves", "returns"),
    [
        ("end, card 8", [1, -1]),  # the ninth card makes 20
        ("end, card 1", [1, -1]),
        ("end, card 9", [-1, 1]),  # 21, with no room for the -3
        ("play -3 -3", [1, -1]),  # a side card is the ninth, and wins on 9 against 10
    ],
)
def test_the_ninth_card_ends_the_round_at_once(last_moves, returns):
    state = alone(dealt("-3", copies=5, **ONE_ROUND), [1, 1, 1, 1, 2, 2, 2, 2])
    assert play(state, last_moves).actor == OVER
    assert state.returns() == returns


def test_a_ninth_card_from_the_hand_loses_if_it_busts():
    state = alone(dealt("+6", **ONE_ROUND), [1, 1, 1, 1, 2, 2, 2, 5])
    assert play(state, "play +6 +6").returns() == [-1, 1]


def test_a_tie_scores_nothing_and_the_first_to_three_wins():
    state = sevens.new_game(LUCKLESS, hand_size=0, opener="first")
    for moves in (OPENER_WINS, TIED_ROUND, OPENER_LOSES, OPENER_WINS, OPENER_LOSES):
        assert play(state, moves).actor == CHANCE  # every round has its opening draw
        assert state.returns() == [0, 0]
    assert play(state, OPENER_LOSES).returns() == [-1, 1]
    assert (state.actor, state.legal_moves(), state.chance_outcomes()) == (OVER, [], {})


@pytest.mark.parametrize(
    ("rounds", "returns"),
    [
        ((TIED_ROUND, OPENER_WINS), [1, -1]),
        ((OPENER_LOSES, OPENER_WINS), [0, 0]),
        ((TIED_ROUND, TIED_ROUND), [0, 0]),
    ],
)
def test_max_rounds_counts_ties_and_goes_by_points(rounds, returns):
    state = sevens.new_game(LUCKLESS, hand_size=0, opener="first", max_rounds=2)
    assert play(state, ",".join(rounds)).actor == OVER
    assert state.returns() == returns


@pytest.mark.parametrize(
    ("opener", "openers"),
    [
        ("alternate", [1, 0, 1, 0]),
        ("winner", [1, 1, 1, 1]),
        ("loser", [0, 0, 1, 1]),
        ("first", [0, 0, 0, 0]),
    ],
)
def test_who_opens_the_next_round(opener, openers):
    state = sevens.new_game(LUCKLESS, hand_size=0, opener=opener)
    rounds = (OPENER_LOSES, TIED_ROUND, OPENER_WINS, TIED_ROUND)
    assert [next_to_move(play(state, moves)) for moves in rounds] == openers


@pytest.mark.parametrize(
    ("reshuffle", "within_round", "in_next_round"),
    [("round", 3 / 39, 4 / 40), ("draw", 4 / 40, 4 / 40), ("empty", 3 / 39, 2 / 38)],
)
def test_when_the_main_deck_is_made_whole(reshuffle, within_round, in_next_round):
    state = sevens.new_game(LUCKLESS, hand_size=0, reshuffle=reshuffle)
    assert play(state, "card 5, stand").chance_outcomes()["card 5"] == within_round
    assert play(state, "card 5, stand").chance_outcomes()["card 5"] == in_next_round


def test_an_empty_deck_is_made_of_the_cards_not_on_the_table():
    options = {"top_card": 3, "copies": 2, "table_size": 3, "reshuffle": "empty"}
    state = play(dealt("+3", **options), "card 1, stand, card 1, stand")
    play(state, "card 2, stand, card 2, end, card 3, stand")
    play(state, "card 3, play +3 +3, end")  # the side card is no main card
    assert state.chance_outcomes() == {"card 1": 0.4, "card 2": 0.4, "card 3": 0.2}


def test_the_hand_is_never_refilled():
    state = play(dealt("+1"), "card 5, play +1 +1, stand, card 5, stand")
    assert play(state, "card 5").legal_moves() == ["end", "stand", "play +1 +1"]
    assert play(state, "stand, card 5").legal_moves() == ["end", "stand"]


def test_a_random_hand_comes_straight_from_the_seats_own_pool():
    state = sevens.new_game(LUCKLESS)
    assert list(state.chance_outcomes().values()) == [2 / 66] * 33
    assert play(state, "hand 1&2").chance_outcomes()["hand 1&2"] == 1 / 65
    assert "hand 1&2" not in play(state, "hand 1&2").legal_moves()
    assert play(state, "hand +1, hand +2").chance_outcomes()["hand 1&2"] == 2 / 66


def test_building_picks_from_what_is_left_and_deals_from_the_picks():
    state = sevens.new_game(LUCKLESS, deck="build", side_deck_size=3, hand_size=1)
    assert "pick -1" not in play(state, "pick -1, pick -1").legal_moves()
    assert play(state, "pick +2").chance_outcomes() == {"hand +2": 1 / 3, "hand -1": 2 / 3}
    assert play(state, "hand +2").actor == 1
    assert len(state.legal_moves()) == 33


def test_a_draft_returns_the_other_offers_and_offers_fewer_from_a_short_pool():
    state = sevens.new_game(LUCKLESS, deck="draft", pool=["+1", "-1"], side_deck_size=4)
    play(state, "offer +1, offer +1")
    assert state.chance_outcomes() == {"offer -1": 1}
    assert play(state, "offer -1").legal_moves() == ["pick +1", "pick -1"]
    assert play(state, "pick -1").chance_outcomes() == {"offer +1": 2 / 3, "offer -1": 1 / 3}
    play(state, "offer +1, offer -1, offer +1, pick -1, offer +1, offer +1")
    assert state.legal_moves() == ["pick +1"]


def test_given_side_decks_replace_the_picks():
    decks = [["+1", "+1", "+1", "-2"], ["5&6"]]
    state = sevens.new_game(LUCKLESS, deck="draft", side_decks=decks, hand_size=1)
    assert state.chance_outcomes() == {"hand +1": 0.75, "hand -2": 0.25}
    assert play(state, "hand -2").chance_outcomes() == {"hand 5&6": 1}


def test_the_actions_are_in_pool_order():
    options = {"pool": ["2&4", "+-3", "-1"], "side_deck_size": 4}
    plays = ("end", "stand", "play 2&4 +2", "play 2&4 +4", "play +-3 +3", "play +-3 -3")
    assert sevens.Rules(LUCKLESS, **options).actions == (*plays, "play -1 -1")
    picks = sevens.Rules(LUCKLESS, deck="build", **options).actions[7:]
    assert picks == ("pick 2&4", "pick +-3", "pick -1")


@pytest.mark.parametrize(
    ("typed", "card"),
    [
        ("±3", "+-3"),
        ("+/-3", "+-3"),
        ("\N{MINUS SIGN}3", "-3"),
        ("5&1", "1&5"),
        ("1 & 5", "1&5"),
        (3, "+3"),
        (-3, "-3"),
    ],
)
def test_other_spellings_of_a_card_are_read(typed, card):
    state = sevens.new_game(LUCKLESS, pool=[typed], hand_size=1, side_deck_size=1)
    assert state.rules.options.pool == (card,)
    play(state, f"hand {typed}, HAND  {typed}, card 1")
    move = state.legal_moves()[-1]
    state.apply(f"play {typed} {move.split()[-1]}")
    assert state.history() == [f"hand {card}", f"hand {card}", "card 1", move]


def test_having_stood_looks_different_from_having_ended_a_turn():
    ended, stood = (play(dealt("+1"), f"card 9, {move}, card 5") for move in ("end", "stand"))
    assert field(ended, 1, "stood").tolist() == [0, 0]
    assert field(stood, 1, "stood").tolist() == [0, 1]


def test_perfect_play_of_a_small_round_is_worth_minus_two_35ths_to_the_opener():
    options = {"target": 6, "table_size": 3, "top_card": 4, "copies": 2}
    start = sevens.new_game(LUCKLESS, hand_size=0, max_rounds=1, **options)

    @functools.cache
    def value(moves):
        state = play(start.copy(), ",".join(moves)) if moves else start
        if state.actor == OVER:
            return state.returns()[0]
        if state.actor == CHANCE:
            return sum(p * value((*moves, card)) for card, p in state.chance_outcomes().items())
        return (max, min)[state.actor](value((*moves, move)) for move in state.legal_moves())

    assert value(()) == pytest.approx(-2 / 35, abs=1e-12)
