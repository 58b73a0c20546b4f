"""The native vector env, against Gymnasium's own loop over single envs."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import sevens
from envs.episodes import (
    LUCKLESS,
    SEVEN_AND_A_HALF,
    AnyMove,
    any_legal,
    both_games,
    every_id,
    first_legal,
    same,
)
from games.variants import some_actions
from sevens import SevensError
from sevens.gym.vector_env import SevensVectorEnv

SEEDS = [3, 4, 5, 6]
every_mode = pytest.mark.parametrize("mode", list(AutoresetMode))
both_autoresets = pytest.mark.parametrize(
    "mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]
)


def go_on(envs, masks, count):
    rng, steps = np.random.default_rng(0), []
    for _ in range(count):
        steps.append(envs.step(some_actions(masks, rng)))
        masks, ended = steps[-1][4]["action_mask"], steps[-1][2] | steps[-1][3]
        if envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            observations, info = envs.reset(options={"reset_mask": ended})
            masks = np.where(ended[:, None], info["action_mask"], masks)
            steps.append((observations, {"action_mask": masks}))
    return steps


def run(envs, count, seed=SEEDS):
    start = envs.reset(seed=seed)
    return [start, *go_on(envs, start[1]["action_mask"], count)]


@every_id
def test_make_vec_gives_the_native_batch_with_next_step_autoreset(env_id):
    envs, env = gymnasium.make_vec(env_id, num_envs=4), gymnasium.make(env_id)
    assert type(envs) is SevensVectorEnv
    assert envs.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    assert envs.single_observation_space == env.observation_space
    assert envs.single_action_space == env.action_space
    observations, info = envs.reset(seed=7)
    assert observations in envs.observation_space
    assert np.array_equal(observations[0], env.reset(seed=7)[0])
    assert np.array_equal(info["action_mask"], envs.action_masks())
    envs.step(envs.action_space.sample(tuple(info["action_mask"])))


@every_mode
@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (LUCKLESS, {}),
        (LUCKLESS, {"opponent": first_legal, "max_moves": 25}),
        (LUCKLESS, {"max_episode_steps": 3}),
        (SEVEN_AND_A_HALF, {"opponent": ["random", first_legal], "passes": 1}),
        (SEVEN_AND_A_HALF, {"max_duels": 1}),  # often over before the learner moves
    ],
)
def test_each_autoreset_mode_equals_gymnasiums_own(env_id, arguments, mode):
    native = gymnasium.make_vec(env_id, 4, autoreset_mode=mode, **arguments)
    looped = gymnasium.make_vec(env_id, 4, "sync", {"autoreset_mode": mode}, **arguments)
    endings = 0
    for ours, theirs in zip(run(native, 60), run(looped, 60), strict=True):
        assert same(ours[:3], theirs[:3]) if len(ours) == 5 else same(ours[:1], theirs[:1])
        assert np.array_equal(ours[-1]["action_mask"], theirs[-1]["action_mask"])
        if len(ours) == 5:
            # TimeLimit also flags a game that ends on its last allowed step.
            assert np.array_equal(ours[3], theirs[3] & ~theirs[2])
            ended = ours[2] | ours[3]
            endings += ended.sum()
            if mode == AutoresetMode.SAME_STEP and ended.any():
                assert np.array_equal(ours[4]["_final_obs"], ended)
                assert same(*(step[4]["final_obs"][ended] for step in (ours, theirs)))
                masks = (step[4]["final_info"]["action_mask"] for step in (ours, theirs))
                assert np.array_equal(*masks)
    assert endings >= 4


@both_games
@both_autoresets
def test_infos_keep_their_shape_and_nothing_returned_changes_later(env_id, mode):
    def shapes(info):
        return {k: shapes(v) if type(v) is dict else (v.shape, v.dtype) for k, v in info.items()}

    envs = gymnasium.make_vec(env_id, 4, autoreset_mode=mode)
    steps = [envs.reset(seed=0)]
    saved = [pickle.dumps(steps[0])]
    for _ in range(60):
        steps.append(envs.step(steps[-1][-1]["action_mask"].argmax(axis=1)))
        saved.append(pickle.dumps(steps[-1]))
        assert shapes(steps[-1][-1]) == shapes(steps[0][-1])
        assert np.array_equal(steps[-1][-1]["action_mask"], envs.action_masks())
    assert any(step[2].any() for step in steps[1:])
    assert [pickle.dumps(step) for step in steps] == saved


@both_autoresets
def test_record_episode_statistics_finds_the_episodes(mode):
    if mode == AutoresetMode.SAME_STEP and gymnasium.__version__ == "1.2.2":
        pytest.skip("this version's wrapper drops each episode's first reward, on any env")
    native = gymnasium.make_vec(SEVEN_AND_A_HALF, 4, autoreset_mode=mode, passes=1)
    steps, recorded = run(wrappers.RecordEpisodeStatistics(native), 40)[1:], []
    for *_, info in steps:
        if "episode" in info and info["_episode"][0]:
            recorded.append(info["episode"]["r"][0])
    rewards = np.array([step[1][0] for step in steps])
    ends = np.flatnonzero([step[2][0] for step in steps]) + 1
    assert len(recorded) >= 2
    assert recorded == pytest.approx([part.sum() for part in np.split(rewards, ends)[:-1]])


@both_games
def test_gymnasiums_vector_wrappers_stack(env_id):
    envs = wrappers.NormalizeObservation(gymnasium.make_vec(env_id, 4))
    envs = wrappers.RecordEpisodeStatistics(
        wrappers.ClipReward(wrappers.NormalizeReward(envs), -1, 1)
    )
    envs = wrappers.DictInfoToList(wrappers.FlattenObservation(envs))
    _, infos = envs.reset(seed=0)
    episodes = 0
    for _ in range(80):
        observations, *_, infos = envs.step(np.array([i["action_mask"].argmax() for i in infos]))
        assert np.isfinite(observations).all()
        assert not any(info["illegal_action"] for info in infos)
        episodes += sum("episode" in info for info in infos)
    assert episodes >= 4


def test_gymnasiums_async_env_gives_the_same_games():
    looped = gymnasium.make_vec(LUCKLESS, 2, "async", {"context": "fork"})
    try:
        theirs = run(looped, 30, SEEDS[:2])
    finally:
        looped.close()
    ours = run(gymnasium.make_vec(LUCKLESS, 2), 30, SEEDS[:2])
    assert same([step[:-1] for step in ours], [step[:-1] for step in theirs])


@both_games
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_made_mid_game_goes_on_identically_and_independently(env_id, clone):
    envs = gymnasium.make_vec(env_id, 4, opponent=[any_legal, "random"])
    masks = run(envs, 5)[-1][4]["action_mask"]
    assert same(go_on(clone(envs), masks, 50), go_on(envs, masks, 50))


def test_neighbouring_seeds_share_no_games():
    envs = gymnasium.make_vec(LUCKLESS, 200)
    deals = {row.tobytes() for seed in range(3) for row in envs.reset(seed=seed)[0]}
    assert len(deals) == 600


def test_logging_changes_nothing_and_gives_each_game_as_a_state():
    envs = gymnasium.make_vec(SEVEN_AND_A_HALF, 4, log_moves=True, passes=10)
    steps = run(envs, 70)
    assert same(steps, run(gymnasium.make_vec(SEVEN_AND_A_HALF, 4, passes=10), 70))
    for row, seat in enumerate(envs.seats):
        assert np.array_equal(envs.game_state(row).observe(seat), steps[-1][0][row])


def test_opponents_can_be_replaced_on_running_games():
    asked, envs = [], gymnasium.make_vec(LUCKLESS, 64, seat=0)
    envs.reset(seed=0)
    envs.set_opponent(lambda seen, masks, rng: asked.append(len(seen)) or masks.argmax(axis=1))
    envs.step(np.zeros(64, int))
    assert asked == [64]
    with pytest.raises(SevensError, match="log_moves=True"):
        envs.set_opponent(AnyMove())
    for weights in ([1], [1, -1], [0, 0], [1, np.nan], ["a", "b"]):
        with pytest.raises(SevensError, match="weights should be 2 numbers"):
            envs.set_opponent(["random", "threshold"], weights)
    envs.step(np.zeros(64, int))
    assert len(asked) > 1


BAD_ACTIONS = [
    ([0, 0, 0, 4], r"in game 3, action 4 \(hit\) is masked"),
    ([0, 0, 0, -1], "action -1 is outside the action space"),
    ([0, 0, 0, 12], "action 12 is outside the action space"),
    (np.array([0, 0, 0, 2**64 - 1], np.uint64), "outside the action space"),
    ([0.0] * 4, "should be integers"),
    ([True] * 4, "should be integers"),
    ([0, 0, 0, None], "should be integers"),
    ([0, 0, 0, [0]], "should be integers"),
    (None, "should be integers"),
    ([0] * 3, r"shape \(4,\)"),
    ([[0]] * 4, r"shape \(4,\)"),
]


@pytest.mark.parametrize(("actions", "message"), BAD_ACTIONS)
def test_refused_actions_change_nothing(actions, message):
    envs = gymnasium.make_vec(SEVEN_AND_A_HALF, 4, seat=1, illegal="raise")
    expected, start = run(envs, 10), envs.reset(seed=SEEDS)
    with pytest.raises(SevensError, match=message):
        envs.step(actions)
    assert same([start, *go_on(envs, start[1]["action_mask"], 10)], expected)


def test_actions_may_be_of_any_integer_type_and_layout():
    envs, strided = gymnasium.make_vec(LUCKLESS, 4), np.tile([0, 7, 1, 7], 2)[::2]
    frozen = np.array([0, 1, 0, 1])
    frozen.flags.writeable = False
    steps = []
    for actions in ([0, 1, 0, 1], strided, frozen, frozen.astype(np.uint8), frozen.astype(">i4")):
        envs.reset(seed=0)
        steps.append(envs.step(actions))
    assert all(same(step, steps[0]) for step in steps)


def test_the_action_for_a_game_that_has_just_ended_is_ignored():
    envs = gymnasium.make_vec(SEVEN_AND_A_HALF, 4, seat=3, max_duels=1, illegal="raise")
    envs.reset(seed=0)
    assert envs.step([0] * 4)[2].all()
    _, rewards, terminated, _, info = envs.step([5] * 4)
    assert not np.any([rewards, terminated, info["illegal_action"]])


def test_games_must_be_reset_first_and_with_autoreset_disabled_after_an_end():
    envs = gymnasium.make_vec(SEVEN_AND_A_HALF, 1, seat=3, max_duels=1, autoreset_mode="Disabled")
    with pytest.raises(ResetNeeded):
        envs.step([0])
    envs.reset(seed=0)
    envs.step([0])
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step([0])


@pytest.mark.parametrize("size", [0, -1, 2.5, 2**20 + 1, 10**15])
def test_a_batch_size_past_the_limit_is_refused(size):
    for make, game in ((gymnasium.make_vec, LUCKLESS), (sevens.new_batch, "luckless-seven")):
        with pytest.raises(SevensError, match=r"games in a batch .* from 1 to 1,048,576"):
            make(game, size)


def test_the_limit_is_lower_for_games_that_take_more_memory():
    with pytest.raises(SevensError, match=r"from 1 to \d{3},\d{3}, not 1000000"):
        gymnasium.make_vec(SEVEN_AND_A_HALF, 10**6, bets="exact", chips=5000)


def test_bad_vector_arguments_are_refused():
    with pytest.raises(SevensError, match="'NextStep', 'SameStep' or 'Disabled'"):
        gymnasium.make_vec(LUCKLESS, 2, autoreset_mode="always")
    with pytest.raises(SevensError, match="threads should be"):
        gymnasium.make_vec(LUCKLESS, 2, threads=0)
    for seed in (-1, [1], [1, -1], [1, [2]]):
        with pytest.raises(SevensError, match="seed"):
            gymnasium.make_vec(LUCKLESS, 2).reset(seed=seed)


def test_the_batched_space_is_gymnasiums_own_without_a_copy_for_each_game():
    envs = gymnasium.make_vec("sevens/LucklessSeven-v0", 5)
    space = envs.observation_space
    assert space == gymnasium.vector.utils.batch_space(envs.single_observation_space, 5)
    assert space.sample() in space
    assert envs.reset(seed=0)[0] in space
    assert space.low.strides[0] == 0
