"""The envs under Stable-Baselines3 and sb3-contrib."""

import functools
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

import sevens
from envs.episodes import LUCKLESS, SEVEN_AND_A_HALF, both_games, every_id
from games.variants import some_actions
from sevens import SevensError

SMALL = {"policy_kwargs": {"net_arch": [8]}, "seed": 0, "device": "cpu"}
SHORT = {"n_steps": 16, "batch_size": 32, "n_epochs": 1}


def monitored(env_id, **arguments):
    return Monitor(gymnasium.make(env_id, **arguments))


@every_id
def test_sb3s_checker(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "a masked action")
        check_env(gymnasium.make(env_id))


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (LUCKLESS, {}),
        (LUCKLESS, {"max_moves": 9}),
        (SEVEN_AND_A_HALF, {"passes": 1}),
        (SEVEN_AND_A_HALF, {"max_duels": 1}),
    ],
)
@pytest.mark.parametrize(
    "kind", [DummyVecEnv, functools.partial(SubprocVecEnv, start_method="fork")]
)
def test_the_adapter_equals_sb3s_own_loop_over_monitored_envs(env_id, arguments, kind):
    ours = sevens.sb3_vec_env(env_id, 1, **arguments)
    theirs = kind([functools.partial(monitored, env_id, **arguments)])
    rng, endings = np.random.default_rng(0), 0
    try:
        ours.seed(4)
        theirs.seed(4)
        assert np.array_equal(ours.reset(), theirs.reset())
        for _ in range(70):
            masks = get_action_masks(ours)
            assert np.array_equal(masks, get_action_masks(theirs))
            actions = some_actions(masks, rng)
            *arrays, (info,) = ours.step(actions)
            *expected, (expected_info,) = theirs.step(actions)
            for array, expected_array in zip(arrays, expected, strict=True):
                assert array == pytest.approx(expected_array)
            assert info.keys() == expected_info.keys()
            assert np.array_equal(info["action_mask"], expected_info["action_mask"])
            assert data_equivalence(ours.reset_infos[0], theirs.reset_infos[0])
            assert info["TimeLimit.truncated"] == expected_info["TimeLimit.truncated"]
            assert ("episode" in info) == ("terminal_observation" in info) == arrays[2][0]
            if "episode" in info:
                endings += 1
                assert info["TimeLimit.truncated"] == ("max_moves" in arguments)
                last = expected_info["terminal_observation"]
                assert np.array_equal(info["terminal_observation"], last)
                assert info["episode"].keys() == expected_info["episode"].keys()
                for key in "rl":
                    assert info["episode"][key] == pytest.approx(expected_info["episode"][key])
    finally:
        theirs.close()
    assert endings >= 2


@both_games
@pytest.mark.filterwarnings("ignore:The environment is already wrapped with a `Monitor`")
def test_maskable_ppo_finds_the_masks_through_wrappers_and_in_periodic_evaluation(env_id):
    envs = VecNormalize(VecMonitor(sevens.sb3_vec_env(env_id, 8, illegal="raise")))
    held_out = VecNormalize(VecMonitor(sevens.sb3_vec_env(env_id, 2, illegal="raise")))
    assert is_masking_supported(envs)
    evaluation = MaskableEvalCallback(held_out, n_eval_episodes=2, eval_freq=30, verbose=0)
    model = MaskablePPO("MlpPolicy", envs, **SMALL, **SHORT).learn(8 * 48, callback=evaluation)
    assert len(model.ep_info_buffer) > 0
    assert np.isfinite(evaluation.last_mean_reward)


def test_maskable_ppo_takes_a_single_env_and_its_predictions_are_actions():
    env = gymnasium.make(LUCKLESS, illegal="raise", max_episode_steps=50)
    model = MaskablePPO("MlpPolicy", env, **SMALL, **SHORT | {"batch_size": 16}).learn(32)
    observation, info = env.reset(seed=0)
    action, _ = model.predict(observation, action_masks=info["action_mask"])
    assert env.step(action)[4]["illegal_action"] is False


@pytest.mark.parametrize(("algorithm", "settings"), [(PPO, SHORT), (DQN, {"buffer_size": 512})])
def test_algorithms_without_masks_run_and_the_same_seed_gives_the_same_weights(algorithm, settings):
    def weights():
        model = algorithm("MlpPolicy", sevens.sb3_vec_env(LUCKLESS, 8), **SMALL, **settings)
        with pytest.warns(UserWarning, match="masked action"):
            return model.learn(256).policy.parameters_to_vector()

    assert np.array_equal(weights(), weights())


def test_what_the_adapter_returned_never_changes():
    envs = sevens.sb3_vec_env(LUCKLESS, 4, max_moves=3)
    kept = [envs.reset(), envs.action_masks()]
    saved = [array.copy() for array in kept]
    for _ in range(8):
        *arrays, infos = envs.step(np.zeros(4, int))
        arrays += [info["action_mask"] for info in infos]
        arrays += [info["terminal_observation"] for info in infos if "episode" in info]
        kept += [*arrays, *envs.env_method("action_masks")]
        saved += [array.copy() for array in kept[len(saved) :]]
    assert all(map(np.array_equal, kept, saved))


def test_methods_reach_the_whole_batch_through_env_method():
    envs = sevens.sb3_vec_env(LUCKLESS, 3, seat=0)
    envs.reset()
    envs.env_method("set_opponent", lambda observations, masks, rng: np.ones(len(masks), int))
    stood = envs.get_attr("rules")[0].observation_fields["stood"]
    assert envs.step(np.zeros(3, int))[0][:, stood].tolist() == [[0, 1]] * 3
    with pytest.raises(SevensError, match="the whole batch"):
        envs.env_method("set_opponent", "random", indices=[0])


@pytest.mark.filterwarnings("error")
def test_evaluate_policy_reports_true_returns_under_vec_normalize():
    envs = VecNormalize(sevens.sb3_vec_env(LUCKLESS, 8))
    model = MaskablePPO("MlpPolicy", envs, **SMALL)
    returns, _ = evaluate_policy(model, envs, 40, return_episode_rewards=True)
    assert set(np.abs(returns)) == {1}


@both_games
def test_each_game_answers_for_itself_as_under_make_vec_env(env_id):
    ours = sevens.sb3_vec_env(env_id, 3, log_moves=True, render_mode="ansi")
    theirs = make_vec_env(env_id, 3, seed=5, env_kwargs={"render_mode": "ansi"})
    ours.seed([5, 6, 7])
    assert np.array_equal(ours.reset(), theirs.reset())
    assert ours.metadata == theirs.metadata
    for indices in (None, 1, [2, 0], [-1]):
        for name in ("observation_space", "action_space", "seat", "rules", "opponent", "metadata"):
            assert ours.get_attr(name, indices) == theirs.get_attr(name, indices), name
        for name in ("action_masks", "render"):
            answers = (envs.env_method(name, indices=indices) for envs in (ours, theirs))
            assert data_equivalence(*answers), name
        states = [envs.env_method("game_state", indices=indices) for envs in (ours, theirs)]
        assert [s.history() for s in states[0]] == [s.history() for s in states[1]]
        for wrapper in (Monitor, gymnasium.wrappers.TimeLimit):
            assert ours.env_is_wrapped(wrapper, indices) == theirs.env_is_wrapped(wrapper, indices)
    assert [ours.has_attr(name) for name in ("seat", "rules", "gravity")] == [True, True, False]
    with pytest.raises(IndexError):
        ours.get_attr("seat", 3)


def test_setting_an_attribute_takes_effect_or_says_that_it_did_not():
    envs, twin = (sevens.sb3_vec_env(LUCKLESS, 8, opponent=o) for o in ("heuristic", "random"))
    envs.set_attr("opponent", "random")
    envs.set_attr("render_mode", "rgb_array")
    envs.seed(0), twin.seed(0), envs.reset(), twin.reset()
    for _ in range(10):
        assert np.array_equal(*(each.step(np.zeros(8, int))[0] for each in (envs, twin)))
    assert envs.get_attr("opponent") == ["random"] * 8
    assert envs.get_images()[0].shape == (640, 960, 3)
    for name in ("target", "illegal", "seat", "rules", "action_space"):
        with pytest.raises(SevensError, match=f"setting {name} changes no game"):
            envs.set_attr(name, 1)
    with pytest.warns(UserWarning, match="'oponent' is kept, but changes no game"):
        envs.set_attr("oponent", "random")
    envs.set_options({"target": 15})
    with pytest.warns(UserWarning, match=r"ignored the options \['target'\]"):
        envs.reset()
    with pytest.warns(UserWarning, match="autoreset_mode has no effect"):
        sevens.sb3_vec_env(LUCKLESS, 1, autoreset_mode="Disabled")
