"""Pickles, data sets, sweeps and results that 0.1.0 wrote. Never regenerate these fixtures."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import sevens
import sevens_agents
from sevens_agents.training.sweep_plan import claim, plan_sweep

FIXTURES = Path(__file__).parents[1] / "fixtures"
PICKLED = json.loads((FIXTURES / "pickles-v1" / "expected.json").read_text())
SWEEP_FLAGS = "--grid", "learning_rate=1e-3,3e-3", "--games", 40, "--cpus", 1, "--resume"


@pytest.mark.parametrize("game", PICKLED)
def test_a_pickled_state_and_rules_open_whole(game):
    state, rules = (
        pickle.loads((FIXTURES / "pickles-v1" / f"{game}-{kind}.pickle").read_bytes())
        for kind in ("state", "rules")
    )
    assert state.rules == rules == sevens.Rules(game, **PICKLED[game]["options"])
    assert PICKLED[game] | {"options": None} == {
        "options": None,
        "history": "; ".join(state.history()),
        "actor": state.actor,
        "legal_moves": state.legal_moves(),
        "returns": state.returns(),
        "information_state": state.information_state(state.actor),
    }


@pytest.mark.parametrize("game", PICKLED)
def test_a_minari_data_set_replays_in_its_recovered_env(game, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    root = shutil.copytree(FIXTURES / "minari-v1", tmp_path / "sets")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(root))
    dataset = minari.load_dataset(f"sevens/{game}-v0")
    env, about = dataset.recover_environment(), list(dataset.storage.get_episode_metadata([0, 1]))
    for episode, metadata in zip(dataset, about, strict=True):
        first, _ = env.reset(seed=metadata["seed"])
        observations, rewards, terminations, _, infos = zip(
            *map(env.step, episode.actions), strict=True
        )
        assert np.array_equal(episode.observations, [first, *observations])
        assert np.array_equal(episode.infos["action_mask"][1:], [i["action_mask"] for i in infos])
        assert np.array_equal(episode.rewards, rewards)
        assert np.array_equal(episode.terminations, terminations)


@pytest.fixture
def sweep(tmp_path):
    return Path(shutil.copytree(FIXTURES / "sweep-v1", tmp_path / "sweep"))


def test_a_sweep_finds_its_runs_again_and_they_score_as_they_did(sweep):
    plan = plan_sweep(FIXTURES / "sweep-v1.yaml", [SWEEP_FLAGS[1]], seeds=1)
    stored = json.loads((sweep / "sweep.json").read_text())
    with claim(sweep, plan, resume=True):
        assert json.loads((sweep / "sweep.json").read_text())["runs"] == stored["runs"]
    for setting in json.loads((sweep / "summary.json").read_text())["settings"]:
        (run,) = setting["runs"]
        (result,) = sevens_agents.evaluate(sweep / run["folder"], against="heuristic", games=40)
        assert result.low < run["score"] < result.high


@pytest.mark.heavy
def test_a_sweep_is_extended_and_keeps_its_runs(cli, sweep):
    agents = {path: path.read_bytes() for path in sweep.glob("runs/*/*/*.safetensors")}
    outcome = cli("sweep", FIXTURES / "sweep-v1.yaml", "--out", sweep, "--seeds", 2, *SWEEP_FLAGS)
    assert outcome.status == 0, outcome.err
    assert {path: path.read_bytes() for path in agents} == agents
    old, new = (
        json.loads((f / "summary.json").read_text()) for f in (FIXTURES / "sweep-v1", sweep)
    )
    assert [len(setting["runs"]) for setting in new["settings"]] == [2, 2]
    assert fields(old) <= fields(new)


def fields(data, path=""):
    """The path of every value in some JSON."""
    if isinstance(data, dict):
        return {each for key, value in data.items() for each in fields(value, f"{path}/{key}")}
    if isinstance(data, list):
        return {each for value in data for each in fields(value, f"{path}/*")}
    return {path}


SMALL = "hand_size=0 target=6 table_size=3 top_card=4 copies=2 rounds_to_win=1".split()
SMALL = [part for assignment in SMALL for part in ("--set", assignment)]
RAW = "--game", "luckless-seven", "--games", 40, "--no-correct-luck"


@pytest.mark.parametrize(
    "command",
    [
        ("evaluate", "heuristic", "--against", "threshold", *RAW),
        ("exploit", "heuristic", "--game", "luckless-seven", *SMALL),
        ("solve", "luckless-seven", *SMALL),
        ("tournament", "heuristic", "threshold", *RAW, *SMALL),
    ],
    ids=lambda command: command[0],
)
def test_a_result_file_keeps_its_version_and_every_field(cli, tmp_path, command):
    path = tmp_path / f"{command[0]}.json"
    where = ("--out", tmp_path) if command[0] == "tournament" else ("--json", path)
    assert cli(*command, *where).status == 0
    old, new = (json.loads(p.read_text()) for p in (FIXTURES / "results-v1" / path.name, path))
    assert new["format_version"] == old["format_version"]
    assert fields(old) <= fields(new)


def test_collect_plays_heuristic_unless_told_otherwise(cli, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    assert (
        cli("collect", "random", "games-v0", "--game", "luckless-seven", "--games", 2).status == 0
    )
    assert minari.load_dataset("games-v0").env_spec.kwargs["opponent"] == "heuristic"
