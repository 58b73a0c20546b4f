import copy

import gymnasium
import numpy as np
import pytest

import sevens

pytestmark = pytest.mark.heavy
ids = pytest.mark.parametrize("env_id", ["sevens/LucklessSevenDraft-v0", "sevens/SevenAndAHalf-v0"])


def first_legal(tensordict):
    return tensordict.set("action", tensordict["action_mask"].byte().argmax(-1))


@ids
def test_passes_torchrls_check_and_its_random_actions_are_legal(env_id):
    from torchrl.envs import check_env_specs

    env = sevens.torchrl_env(env_id, 5, illegal="raise")
    check_env_specs(env, seed=0)
    steps = env.rollout(200, break_when_any_done=False)
    assert steps["next", "done"].any()
    assert steps["action_mask"].gather(-1, steps["action"][..., None]).all()
    assert len(steps["action"].unique()) > 5


@ids
@pytest.mark.parametrize("max_moves", [None, 30])
def test_a_collector_sees_what_the_vector_env_gives(env_id, max_moves):
    from torchrl.collectors import Collector

    env = sevens.torchrl_env(env_id, 4, max_moves=max_moves)
    collector = Collector(env, first_legal, frames_per_batch=400, total_frames=400)
    collector.set_seed(3)
    collector.reset()
    (steps,) = collector
    envs = gymnasium.make_vec(env_id, 4, max_moves=max_moves, autoreset_mode="SameStep")
    observations, info = envs.reset(seed=3)
    for step in steps.unbind(1):
        assert np.array_equal(step["observation"], observations)
        assert np.array_equal(step["action_mask"], info["action_mask"])
        observations, rewards, terminated, truncated, info = envs.step(step["action"].numpy())
        assert np.allclose(step["next", "reward"][:, 0], rewards)
        assert np.array_equal(step["next", "terminated"][:, 0], terminated)
        assert np.array_equal(step["next", "truncated"][:, 0], truncated)
        for row in np.flatnonzero(terminated | truncated):
            assert np.array_equal(step["next", "observation"][row], info["final_obs"][row])
    assert steps["next", "truncated" if max_moves else "terminated"].any()


def test_a_rollout_to_the_end_of_every_game_pays_each_once():
    env = sevens.torchrl_env("sevens/LucklessSeven-v0", 16)
    env.set_seed(0)
    steps = env.rollout(500, first_legal, break_when_any_done=False, break_when_all_done=True)
    ends = steps["next", "done"][..., 0].byte().argmax(1)
    assert steps["next", "done"][:, -1].all()
    assert (steps["next", "reward"][range(16), ends].abs() == 1).all()
    assert steps.shape[1] == ends.max() + 1


def test_bad_actions_are_treated_as_in_gymnasium():
    import torch

    env = sevens.torchrl_env("sevens/LucklessSeven-v0", 2)
    start = env.reset()
    for actions in ([-1, 0], [0, 10**6], [0.0, 1.0]):
        with pytest.raises(sevens.SevensError):
            env.step(start.clone().set("action", torch.tensor(actions)))
    actions = torch.tensor([0, start["action_mask"][1].byte().argmin()])
    with pytest.warns(UserWarning, match="masked action"):
        after = env.step(start.set("action", actions))
    assert after["next", "illegal_action"].tolist() == [[False], [True]]


def test_a_copy_goes_on_identically():
    env = sevens.torchrl_env("sevens/SevenAndAHalf-v0", 3)
    start = env.step(first_legal(env.reset()))["next"].exclude("reward")
    first, second = (
        each.rollout(20, first_legal, auto_reset=False, tensordict=start.clone())
        for each in (copy.deepcopy(env), env)
    )
    assert (first == second).all()


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
@pytest.mark.parametrize("name", ["luckless-seven", "seven-and-a-half"])
def test_torchrls_pettingzoo_wrapper_plays_every_seat(name):
    from torchrl.envs import PettingZooWrapper

    game = sevens.pettingzoo_env(name, illegal="raise")
    steps = PettingZooWrapper(game, use_mask=True, categorical_actions=True, seed=0).rollout(2000)
    scale = getattr(game.rules.options, "chips", 1)
    totals = [steps["next", agent, "reward"].sum().item() * scale for agent in game.possible_agents]
    assert steps["next", "terminated"][-1]
    assert totals == pytest.approx(game.game_state().returns(), abs=1e-2)


@ids
@pytest.mark.parametrize("opponent", ["heuristic", lambda o, masks, rng: masks.argmax(axis=1)])
def test_a_partial_step_leaves_the_other_games_as_serial_env_does(env_id, opponent):
    import torch
    from torchrl.envs import GymWrapper, SerialEnv

    def single():
        return GymWrapper(
            gymnasium.make(env_id, opponent=opponent), categorical_action_encoding=True
        )

    ours = sevens.torchrl_env(env_id, 3, opponent=opponent, illegal="raise")
    theirs = SerialEnv(3, single)
    now, expected = ours.reset(seed=[4, 5, 6]), theirs.reset()
    expected = torch.stack([env.reset(seed=seed) for seed, env in enumerate(theirs._envs, 4)])
    rng = np.random.default_rng(0)
    for _ in range(90):
        stepping = torch.from_numpy(rng.random(3) < 0.6) & ~now["done"][:, 0]
        actions = torch.where(stepping, now["action_mask"].byte().argmax(-1), 7)
        now, expected = (
            env.step(given.exclude("reward").update({"action": actions, "_step": stepping}))["next"]
            for env, given in ((ours, now), (theirs, expected))
        )
        for key in ("observation", "reward", "done", "terminated", "truncated"):
            assert torch.allclose(now[key], expected[key]), key
    assert now["done"].any()


def test_a_seed_takes_effect_at_a_partial_reset_too():
    import torch

    def second_game(seed):
        env = sevens.torchrl_env("sevens/LucklessSeven-v0", 2)
        start = env.reset()
        env.set_seed(seed)
        return env.reset(start.set("_reset", torch.tensor([[False], [True]])))["observation"][1]

    assert torch.equal(second_game(1), second_game(1))
    assert not torch.equal(second_game(1), second_game(2))


def test_it_starts_from_a_state_and_gives_raw_observations():
    env = sevens.torchrl_env("sevens/LucklessSeven-v0", 3, hand_size=0, observation="raw")
    state = sevens.new_game("luckless-seven", hand_size=0)
    state.apply("card 9")
    expected = state.observe(state.actor, "raw").tolist()
    assert env.reset(state=state)["observation"].tolist() == [expected] * 3
