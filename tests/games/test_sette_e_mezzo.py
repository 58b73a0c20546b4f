"""Worked hands for each rule of Sette e Mezzo and Siete y Media, and their known values."""

import collections

import numpy as np
import pytest

import sevens
import sevens_agents
from games.variants import field, play
from sevens import CHANCE, OVER

ITALIAN, SPANISH = "sette-e-mezzo", "siete-y-media"


def after(moves, game=ITALIAN, **options):
    """Cards go without the word `card`. By default seat 1 plays one hand against seat 0."""
    words = (move.strip() for move in moves.split(","))
    full = (move if move[0] in "bhs" else f"card {move}" for move in words)
    return play(sevens.new_game(game, **{"seats": 2, "hands": 1} | options), ",".join(full))


def total(state, seat):
    return state.view()["seats"][seat]["zones"][0]["total"]


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ("", "7"),
        *((str(value), "7") for value in range(1, 7)),
        ("0.5", "7.5"),
        ("7", "7.5"),
        *((f"{value} 0.5", "7.5") for value in range(1, 7)),
        ("3 4", "7.5"),
        ("6 2", "8.5"),
    ],
)
def test_the_matta_makes_the_best_total(cards, expected):
    state = after("matta, 5, bet 1" + "".join(f", hit, {card}" for card in cards.split()))
    assert total(state, 1) == expected
    assert (state.actor == 1) == (expected == "7")


@pytest.mark.parametrize(
    ("moves", "options", "won"),
    [
        ("6, 5, bet 3, stand, stand", {}, 3),
        ("5, 5, bet 3, stand, stand", {}, -3),  # a tie
        ("1, 5, bet 3, stand, hit, 3", {}, 3),  # the banker is bust
        ("5, 5, bet 3, hit, 3", {}, -3),
        ("7, 5, bet 3, hit, 0.5, stand", {}, 6),  # a reale
        ("matta, 5, bet 3, hit, 0.5, hit, 7", {}, 6),
        ("7, 5, bet 3, hit, 0.5, stand", {"double": "none"}, 3),
        ("3, 5, bet 3, hit, 4, hit, 0.5, stand", {}, 3),  # a longer 7½
        ("3, 5, bet 3, hit, 4, hit, 0.5, stand", {"double": "any"}, 6),
        ("7, 7, bet 3, hit, 0.5, hit, 0.5", {}, -3),  # reale against reale
        ("7, 3, bet 3, hit, 0.5, hit, 4, hit, 0.5", {}, 6),  # against a longer 7½
        ("7, 3, bet 3, hit, 0.5, hit, 4, hit, 0.5", {"reale_ranks": False}, -3),
        ("3, 7, bet 3, hit, 4, hit, 0.5, hit, 0.5", {}, -6),  # the banker's reale
        ("6, 7, bet 3, stand, hit, 0.5", {"banker_doubles": False}, -3),
        ("6, 3, bet 3, stand, hit, 4, hit, 0.5", {"double": "any"}, -6),
    ],
)
def test_a_hand_is_settled(moves, options, won):
    state = after(moves, **options)
    assert (state.actor, state.returns()) == (OVER, [-won, won])


def test_when_all_are_bust_they_pay_at_once_and_the_bankers_card_is_never_shown():
    state = after("5, 6, 4, bet 2, hit, 7", seats=3, hands=2)
    assert (state.actor, state.returns()) == (2, [2, -2, 0])
    play(state, "bet 1, hit, card 2")
    assert (state.actor, state.returns()) == (CHANCE, [3, -2, -1])
    assert all("4" not in state.information_state(seat) for seat in range(3))
    assert state.chance_outcomes()["card 5"] == 4 / 40


@pytest.mark.parametrize(("bank", "banker"), [("won", 2), ("rotate", 1), ("fixed", 0)])
def test_the_bank_passes(bank, banker):
    moves = "6, 7, 7, 5, bet 1, stand, bet 1, hit, 0.5, bet 1, hit, 0.5, stand, 1, 2, 3, 4"
    state = after(moves, seats=4, hands=2, bank=bank)
    assert state.actor == banker + 1
    assert field(state, 0, "banker").argmax() == banker
    assert field(state, state.actor, "hidden_card").argmax() == 1
    assert not field(state, banker, "hidden_card").any()


def test_a_reale_that_loses_takes_no_bank():
    assert after("7, 7, bet 1, hit, 0.5, hit, 0.5, 1, 2", hands=2).actor == 1


def test_hit_down_turns_up_one_card_and_hides_the_next():
    state = after("2, 5, bet 1, hit down, 4", SPANISH)
    assert (
        state.information_state(0)
        == "seat 0; card ?; card ?; bet 1; hit down, seat 1 shows 2; card ?"
    )
    assert field(state, 1, "hidden_card").argmax() == 4
    assert field(state, 0, "face_up").reshape(2, 9)[1].nonzero()[0].tolist() == [2]
    play(state, "hit down, card 1, hit down, card 0.5")
    assert state.information_state(0).endswith("card ?, seat 1 shows 0.5, seat 0 shows 5")
    assert state.legal_moves() == ["hit", "stand"]
    assert play(state, "stand").returns() == [-2, 2]


def test_each_game_has_its_own_pack_and_actions():
    italian, spanish = sevens.new_game(ITALIAN), sevens.new_game(SPANISH)
    assert (italian.chance_outcomes()["card matta"], italian.chance_outcomes()["card 0.5"]) == (
        1 / 40,
        11 / 40,
    )
    assert (len(spanish.legal_moves()), spanish.chance_outcomes()["card 0.5"]) == (8, 12 / 40)
    assert italian.rules.actions == ("hit", "stand", "bet 1", "bet 2", "bet 3", "bet 4")
    assert spanish.rules.actions[:4] == ("hit", "hit down", "stand", "bet 1")


@pytest.mark.parametrize(
    ("attempt", "phrase"),
    [
        (lambda: sevens.Rules(SPANISH, bank="winner"), "Choose from: won, rotate, fixed"),
        (lambda: sevens.Rules(SPANISH, seats=9), "seats=9"),
        (lambda: after("2, 5, bet 5"), "'bet 5' is not a legal move for seat 1"),
        (lambda: after("2, 5, bet 1, hit down"), "Choose from: hit, stand"),
        (lambda: after("matta", SPANISH), "not a legal move for chance"),
    ],
)
def test_bad_options_and_moves_are_refused(attempt, phrase):
    with pytest.raises(sevens.SevensError, match=phrase):
        attempt()


def test_resample_draws_a_hidden_card_by_its_odds_among_those_that_fit():
    state, rng = after("1, 5, bet 1, hit, 6, stand"), np.random.default_rng(0)
    drawn = collections.Counter(state.resample(0, rng).history()[0] for _ in range(800))
    assert drawn.keys() == {"card 0.5", "card 1", "card matta"}
    assert [drawn[f"card {card}"] for card in ("0.5", "1", "matta")] == pytest.approx(
        [550, 200, 50], abs=40
    )


@pytest.mark.parametrize(
    ("game", "agent", "opponent", "mean", "error"),
    [
        (ITALIAN, "threshold", "random", 6.66, 0.12),
        (SPANISH, "threshold", "random", 6.68, 0.11),
        (ITALIAN, "heuristic", "threshold", 0.94, 0.06),
        (SPANISH, "heuristic", "threshold", 1.23, 0.06),
    ],
)
def test_the_baselines_score_the_known_values(game, agent, opponent, mean, error):
    (result,) = sevens_agents.evaluate(agent, sevens.Rules(game), against=opponent, games=200_000)
    assert result.mean == pytest.approx(mean, abs=2.5 * error)


def perfect_return(rules):
    """Against `threshold` as banker. Its first card is unseen, so it may as well be dealt last."""
    pack = {
        move: round(40 * odds) for move, odds in sevens.new_game(rules).chance_outcomes().items()
    }
    goal = rules.observation_fields["total"].start + 9  # the banker stands from 5 on

    def mean(cards, value):
        left = {card: copies - cards.count(card) for card, copies in pack.items()}
        return sum(copies * value(card) for card, copies in left.items() if copies) / (
            40 - len(cards)
        )

    def holding(own, bank_card):
        hits = "".join(f", hit, {card}" for card in own[1:])
        return play(sevens.new_game(rules), f"{own[0]}, {bank_card}, bet 1{hits}")

    def standing(own):
        known = {}

        def banker(state, cards):
            key = tuple(sorted(cards))
            if key not in known:
                if state.actor == 0 and not state.observe(0)[goal : goal + 6].any():
                    state.apply("hit")
                    known[key] = mean(own + cards, lambda card: later(state, cards, card))
                else:
                    known[key] = (play(state, "stand") if state.actor == 0 else state).returns()[1]
            return known[key]

        def later(state, cards, card):
            key = tuple(sorted((*cards, card)))
            return known[key] if key in known else banker(play(state.copy(), card), (*cards, card))

        def dealt(card):
            state = holding(own, card)
            return banker(play(state, "stand") if state.actor == 1 else state, (card,))

        return mean(own, dealt)

    best = {}

    def player(own):
        key = tuple(sorted(own))
        if key not in best:
            actor = holding(own, next(card for card in pack if own.count(card) < pack[card])).actor
            best[key] = -1 if actor == OVER else standing(own)
            if actor == 1:
                best[key] = max(best[key], mean(own, lambda card: player((*own, card))))
        return best[key]

    return mean((), lambda card: player((card,)))


@pytest.mark.parametrize(
    ("game", "options", "value"),
    [
        (ITALIAN, {}, -0.137879388),
        (SPANISH, {}, -0.104220975),
        (ITALIAN, {"banker_doubles": False}, -0.1144583),
    ],
)
def test_a_perfect_players_return_is_the_known_one(game, options, value):
    rules = sevens.Rules(game, seats=2, hands=1, max_bet=1, **options)
    assert perfect_return(rules) == pytest.approx(value, abs=5e-8)
