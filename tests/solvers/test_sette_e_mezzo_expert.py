"""The expert and the luck model of Sette e Mezzo and Siete y Media."""

import numpy as np
import pytest

import sevens
import sevens_agents
from games.variants import play, variants_of
from scripts.sette_e_mezzo import scripts

GAMES = "sette-e-mezzo", "siete-y-media"
both = pytest.mark.parametrize("rules", list(map(sevens.Rules, GAMES)), ids=GAMES)


def choice(moves, game=GAMES[0]):
    state = play(sevens.new_game(game, seats=2), moves)
    return sevens_agents.load("expert", state.rules).choose(state, np.random.default_rng(0))


@both
def test_it_beats_heuristic_and_scripts_of_other_styles(rules):
    against = ["heuristic", *scripts(rules).values()]
    results = sevens_agents.evaluate("expert", rules, against=against, games=4000)
    assert all(result.low > 0 for result in results), results
    assert all(result.gain_per_game > 4 for result in results), results


@both
def test_the_correction_quarters_the_variance_and_keeps_the_mean(rules):
    (result,) = sevens_agents.evaluate("heuristic", rules, against="random", games=4000)
    (truth,) = sevens_agents.evaluate("heuristic", rules, against="random", games=10**6, seed=1)
    assert result.raw_high - result.raw_low > 2 * (result.high - result.low)
    assert result.low < truth.high
    assert truth.low < result.high


@variants_of(*GAMES)
def test_it_plays_any_options_and_beats_random(rules):
    rules = rules.replace(hands=min(rules.options.hands, 8))
    assert sevens_agents.evaluate("expert", rules, against="random", games=800)[0].low > 0


def test_it_bets_by_its_card():
    assert [choice(f"card {card}, card 3") for card in ("4", "7", "matta")] == [
        "bet 1",
        "bet 4",
        "bet 4",
    ]


def test_as_banker_it_reads_the_bet_and_the_face_up_cards():
    assert choice("card 7, card 5, bet 4, stand") == "hit"
    assert choice("card 5, card 5, bet 1, stand") == "stand"
    assert choice("card 1, card 6, bet 1, hit, card 6, stand") == "hit"


def test_it_turns_up_only_a_low_card():
    assert [choice(f"card {card}, card 7, bet 1", GAMES[1]) for card in "13"] == ["hit down", "hit"]
