"""Exact values from a separate plain-Python implementation of the banking games."""

import pytest

import sevens
import sevens_agents


@pytest.mark.parametrize(
    ("game", "options", "value"),
    [
        ("sette-e-mezzo", {}, -0.137879388),
        pytest.param(
            "sette-e-mezzo", {"banker_doubles": False}, -0.1144583, marks=pytest.mark.heavy
        ),
        pytest.param("siete-y-media", {}, -0.104220975, marks=pytest.mark.heavy),
    ],
)
def test_a_perfect_players_return_against_a_threshold_banker(game, options, value):
    rules = sevens.Rules(game, seats=2, hands=1, max_bet=1, **options)
    assert sevens_agents.exploit("threshold", rules).by_seat[1] == pytest.approx(value, abs=5e-8)
