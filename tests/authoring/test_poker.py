"""The example package's games, against OpenSpiel's and through every interface."""

import ast
import json
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import sevens
import sevens_agents
from sevens import authoring
from sevens.testing import check_game

pytest.importorskip("sevens_poker")
pyspiel = pytest.importorskip("pyspiel")

SOURCES = Path(__file__).parents[2] / "examples" / "poker" / "sevens_poker"
every_game = pytest.mark.parametrize("game", ["kuhn-poker", "leduc-poker"])


@every_game
def test_it_passes_the_conformance_suite(game):
    assert check_game(game) is None


@pytest.mark.parametrize(("game", "sets"), [("kuhn-poker", 12), ("leduc-poker", 936)])
def test_every_history_is_open_spiels(game, sets):
    names, observations = set(), {}

    def walk(ours, theirs):
        assert ours.current_player() == theirs.current_player()
        assert ours.returns() == theirs.returns()
        assert ours.legal_actions() == theirs.legal_actions()
        if theirs.is_chance_node():
            assert dict(ours.chance_outcomes()) == pytest.approx(dict(theirs.chance_outcomes()))
        elif not theirs.is_terminal():
            names.add((ours.information_state_string(), theirs.information_state_string()))
            without_suits = ours.information_state_string().replace("1;", ";").replace("2;", ";")
            observations.setdefault(tuple(ours.observation_tensor()), set()).add(
                without_suits.rstrip("12")
            )
        for action in theirs.legal_actions():
            walk(ours.child(action), theirs.child(action))

    theirs = pyspiel.load_game(game.replace("-", "_"))
    walk(sevens.open_spiel_game(game).new_initial_state(), theirs.new_initial_state())
    assert len(names) == len(dict(names)) == len({name for _, name in names}) == sets
    assert all(len(states) == 1 for states in observations.values())  # so it has perfect recall


def test_kuhn_is_short_and_both_use_documented_names_alone():
    assert len((SOURCES / "kuhn.py").read_text().splitlines()) <= 150
    for path in SOURCES.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            assert not isinstance(node, ast.Import)
            if isinstance(node, ast.ImportFrom) and node.module != "typing":
                assert node.module == "sevens.authoring"
                assert {name.name for name in node.names} <= set(authoring.__all__)


def test_the_envs_and_adapters_take_its_id():
    env = gymnasium.make("sevens/LeducPoker-v0", render_mode="rgb_array")
    env.reset(seed=0)
    assert (env.unwrapped.opponent, env.render().shape) == ("random", (640, 960, 3))
    assert sevens.sb3_vec_env("sevens/LeducPoker-v0", 2).reset().shape == (2, 13)
    pytest.importorskip("pettingzoo.test").api_test(sevens.pettingzoo_env("leduc-poker"))


def test_the_commands_train_score_play_and_replay_it(cli, tmp_path, monkeypatch):
    run, scores, replay = (tmp_path / name for name in ("run", "scores.json", "game.yaml"))
    assert cli("train", "leduc-poker", "--out", run, "--steps", "2e5").status == 0
    assert cli("evaluate", run, "--games", 4000, "--json", scores).status == 0
    (result,) = json.loads(scores.read_text())["results"]
    assert (result["opponent"], result["luck_corrected"]) == ("random", True)
    assert result["low"] > 0.3
    assert result["high"] - result["low"] < result["raw_high"] - result["raw_low"]

    assert cli("tournament", run, "random", "--games", 200, "--out", tmp_path / "t").status == 0
    assert "Strategies" not in (tmp_path / "t" / "report.html").read_text()
    monkeypatch.setattr("builtins.input", lambda prompt: "call")
    played = cli("play", "leduc-poker", "--seed", 1, "--save", replay)
    assert "game over" in played.out
    assert "card ?" in played.out
    assert "card ?" not in cli("replay", replay).out


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("evaluate expert --game kuhn-poker", "kuhn-poker has no expert"),
        ("evaluate champion --game kuhn-poker", "kuhn-poker has no champion"),
        ("evaluate random --game kuhn-poker --against heuristic", "gives no heuristic_move"),
    ],
)
def test_a_command_names_the_part_that_a_game_lacks(cli, command, missing):
    outcome = cli(*command.split())
    assert outcome.status == 2
    assert missing in outcome.err


def test_a_fitted_correction_finds_the_exact_mean():
    def bet_always(observations, masks, rng):
        return np.ones(len(masks), int)

    # First, it wins 1 if `random` folds. Second, that needs `random` to pass first.
    (result,) = sevens_agents.evaluate(bet_always, sevens.Rules("kuhn-poker"), games=8000)
    assert result.low < (1 / 2 + 1 / 4) / 2 < result.high
    assert result.gain_per_game > 8


def test_the_guide_quotes_the_examples_as_they_are():
    guide = (SOURCES.parents[2] / "docs" / "new-game.md").read_text(encoding="utf-8")
    examples = (SOURCES / "kuhn.py").read_text() + (
        SOURCES.parents[1] / "house_rule.py"
    ).read_text()
    quoted = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    assert len(quoted) > 4
    assert [block for block in quoted if block not in examples] == []
