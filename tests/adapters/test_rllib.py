import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import sevens


@pytest.mark.parametrize("env_id", ["sevens/LucklessSevenDraft-v0", "sevens/SevenAndAHalf-v0"])
@pytest.mark.parametrize("max_moves", [None, 30])
def test_it_is_the_gymnasium_env_with_the_mask_in_the_observation(env_id, max_moves):
    env = sevens.rllib_env(env_id, max_moves=max_moves)
    plain = gymnasium.make(env_id, max_moves=max_moves)
    (view, *ours), (observation, *theirs) = env.reset(seed=1), plain.reset(seed=1)
    while True:
        assert view in env.observation_space
        assert view["action_mask"].dtype == np.float32
        assert np.array_equal(view["observations"], observation)
        assert np.array_equal(view["action_mask"], theirs[-1]["action_mask"])
        assert data_equivalence(ours, theirs)
        if any(ours[1:3]):
            break
        env, action = pickle.loads(pickle.dumps(env)), np.flatnonzero(view["action_mask"])[-1]
        (view, *ours), (observation, *theirs) = env.step(action), plain.step(action)
    assert gymnasium.make(env.spec).observation_space == env.observation_space


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["luckless-seven", "seven-and-a-half"])
def test_rllibs_pettingzoo_wrapper_pays_every_seat(name):
    from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv

    game = sevens.pettingzoo_env(name, illegal="raise")
    env, totals = PettingZooEnv(game), dict.fromkeys(game.possible_agents, 0.0)
    views, terminated = env.reset(seed=0)[0], {"__all__": False}
    while not terminated["__all__"]:
        actions = {agent: np.flatnonzero(view["action_mask"])[-1] for agent, view in views.items()}
        views, rewards, terminated, _, _ = env.step(actions)
        for agent, reward in rewards.items():
            totals[agent] += reward * getattr(game.rules.options, "chips", 1)
    assert list(totals.values()) == pytest.approx(game.game_state().returns())
