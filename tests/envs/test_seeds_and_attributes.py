"""Seeds, attributes and options answer as those of Gymnasium's own envs do."""

import functools

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import TimeLimit

import sevens
from envs.episodes import LUCKLESS, both_games
from sevens import SevensError

makers = pytest.mark.parametrize(
    "make", [gymnasium.make, functools.partial(gymnasium.make_vec, num_envs=3)], ids=["one", "many"]
)


def deals(env, **arguments):
    """The first views of three episodes."""
    return np.array([env.reset(**arguments)[0], env.reset()[0], env.reset()[0]])


@both_games
def test_seed_lists_and_partial_resets_equal_those_of_gymnasiums_own_vector_env(env_id):
    some = np.array([True, False, True])
    ours = gymnasium.make_vec(env_id, 3)
    theirs = gymnasium.make_vec(env_id, 3, vectorization_mode="sync")
    for seed, chosen in [
        ([1, 2, 3], None),
        ([7, None, None], None),
        ([None] * 3, None),
        ([4, 5, None], some),
        (None, ~some),
        (None, None),
    ]:
        found, expected = (
            envs.reset(seed=seed, options=None if chosen is None else {"reset_mask": chosen})[0]
            for envs in (ours, theirs)
        )
        assert np.array_equal(found, expected), seed


@both_games
def test_one_seed_with_a_reset_mask_seeds_only_those_games(env_id):
    envs, twin = gymnasium.make_vec(env_id, 2), gymnasium.make_vec(env_id, 2)
    seeded, before = deals(twin, seed=9), deals(twin, seed=1)
    envs.reset(seed=1)
    after, _ = envs.reset(seed=9, options={"reset_mask": np.array([False, True])})
    assert np.array_equal(after, [before[0, 0], seeded[0, 1]])
    assert np.array_equal(envs.reset()[0], [before[1, 0], seeded[1, 1]])
    assert envs.np_random_seed == -1


@both_games
@makers
def test_np_random_seed_deals_unseeded_games_again(env_id, make):
    env = make(env_id)
    assert np.array_equal(deals(env), deals(make(env_id), seed=env.np_random_seed))


def test_np_random_seed_deals_a_list_of_seeds_again():
    envs = gymnasium.make_vec(LUCKLESS, 2)
    assert np.array_equal(deals(envs, seed=[3, 2**100]), deals(envs, seed=envs.np_random_seed))


@both_games
@makers
def test_setting_np_random_fixes_the_games(env_id, make):
    def games(seed):
        env = make(env_id)
        env.np_random = np.random.default_rng(seed)
        assert env.np_random_seed == -1
        return deals(env)

    assert np.array_equal(games(1), games(1))
    assert not np.array_equal(games(1), games(2))


@makers
@pytest.mark.parametrize("wrap", [np.array, np.uint8, torch.tensor])
def test_a_seed_may_be_an_array_or_a_tensor(make, wrap):
    assert np.array_equal(deals(make(LUCKLESS), seed=wrap(5)), deals(make(LUCKLESS), seed=5))
    batches = (sevens.new_batch("luckless-seven", 2, seed=s) for s in (wrap([5, 6]), [5, 6]))
    assert np.array_equal(*(batch.observation for batch in batches))
    with pytest.raises(SevensError, match="seed should be a whole number"):
        make(LUCKLESS).reset(seed=torch.tensor(True))


@makers
def test_unknown_reset_options_warn_and_change_nothing(make):
    with pytest.warns(UserWarning, match=r"ignored the options \['target'\]"):
        found = deals(make(LUCKLESS), seed=0, options={"target": 15})
    assert np.array_equal(found, deals(make(LUCKLESS), seed=0))


@makers
def test_an_attribute_takes_effect_or_warns(make):
    env, twin = make(LUCKLESS, seat=1), make(LUCKLESS, seat=1, opponent="random")
    env.opponent, env.render_mode = "random", "ansi"
    assert np.array_equal(deals(env, seed=0), deals(twin, seed=0))
    assert "Luckless Seven" in str(env.render())
    for name in ("target", "illegal", "max_moves", "reveal", "rules"):
        with pytest.warns(UserWarning, match=f"setting {name} changes no game"):
            setattr(env, name, 1)


def test_attributes_are_set_through_wrappers():
    env = TimeLimit(gymnasium.make(LUCKLESS), 5)
    env.set_wrapper_attr("opponent", "random")
    assert env.unwrapped.opponent == "random"
    with pytest.warns(UserWarning, match="setting target changes no game"):
        env.set_wrapper_attr("target", 15)


@pytest.mark.parametrize("flag", [True, np.True_, np.array(True), torch.tensor(True)], ids=repr)
def test_a_flag_is_no_action_wherever_it_hides(flag):
    env, envs = gymnasium.make(LUCKLESS), gymnasium.make_vec(LUCKLESS, 2)
    sb3, batch = sevens.sb3_vec_env(LUCKLESS, 2), sevens.new_batch("luckless-seven", 2)
    env.reset(), envs.reset(), sb3.reset()
    with pytest.raises(SevensError, match=r"should be (an|one) integer"):
        env.step(flag)
    for step in (envs.step, sb3.step, batch.step):
        for actions in ([flag, 0], (0, flag), torch.tensor([True, False])):
            with pytest.raises(SevensError, match="should be integers"):
                step(actions)


@pytest.mark.parametrize("name", ["reveal", "log_moves"])
def test_a_flag_is_not_read_by_its_truthiness(name):
    with pytest.raises(SevensError, match=f"{name} should be True or False, not 'maybe'"):
        gymnasium.make_vec(LUCKLESS, 1, **{name: "maybe"})
