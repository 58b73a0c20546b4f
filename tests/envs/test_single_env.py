"""The Gymnasium env, as `gymnasium.make` gives it."""

import copy
import pickle
import random
import re
import warnings

import gymnasium
import matplotlib
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import sevens
import sevens_agents
from envs.episodes import (
    LUCKLESS,
    SEVEN_AND_A_HALF,
    AnyMove,
    any_legal,
    both_games,
    episode,
    every_id,
    finish,
    same,
)
from games.variants import some_actions
from sevens import SevensError


def test_the_ids_and_the_decks_that_they_stand_for():
    registered = [env_id for env_id in gymnasium.registry if env_id.startswith("sevens/")]
    assert registered[:5] == [
        LUCKLESS,
        "sevens/LucklessSevenDraft-v0",
        "sevens/LucklessSevenBuild-v0",
        "sevens/LucklessSevenMini-v0",
        SEVEN_AND_A_HALF,
    ]
    decks = [gymnasium.make(env_id).unwrapped.rules.options.deck for env_id in registered[:3]]
    assert decks == ["random", "draft", "build"]
    assert gymnasium.make(LUCKLESS, target=15).unwrapped.rules.options.target == 15


@every_id
def test_gymnasiums_checker(env_id):
    env = gymnasium.make(env_id, render_mode="ansi")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "a masked action")
        check_env(env.unwrapped, skip_render_check=True)
    assert isinstance(env.render(), str)


@every_id
def test_infos_keep_their_shape_and_masks_can_always_be_sampled(env_id):
    env = gymnasium.make(env_id, max_episode_steps=10_000)
    for observation, *_, info in episode(env, 0):
        assert observation in env.observation_space
        assert info.keys() == {"action_mask", "illegal_action"}
        assert info["illegal_action"] is False
        assert (info["action_mask"].dtype, info["action_mask"].ndim) == (np.int8, 1)
        assert info["action_mask"][env.action_space.sample(info["action_mask"])]
    assert np.array_equal(env.get_wrapper_attr("action_masks")(), info["action_mask"])


@both_games
@pytest.mark.parametrize("opponent", ["random", any_legal, AnyMove(), ["threshold", any_legal]])
def test_a_seed_fixes_the_game_whatever_else_draws_random_numbers(env_id, opponent):
    options = {"passes": 1} if env_id == SEVEN_AND_A_HALF else {}
    env = gymnasium.make(env_id, opponent=opponent, render_mode="ansi", **options)
    expected = [*episode(env, 5), *episode(env, None)]

    def meddle():
        random.random()
        np.random.random()  # noqa: NPY002
        env.unwrapped.np_random.random()
        env.render()
        env.unwrapped.game_state()
        sevens_agents.load("random", env.unwrapped.rules)

    assert same([*episode(env, 5, meddle), *episode(env, None, meddle)], expected)
    assert not same(episode(env, 6), episode(env, 5))


@both_games
def test_games_leave_the_global_generators_alone_and_unseeded_ones_differ(env_id):
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    first, second = (episode(gymnasium.make(env_id, opponent=any_legal), None) for _ in range(2))
    assert not same(first, second)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002


def test_an_extra_card_shifts_no_other_seats_or_rounds_cards():
    def cards_by_round_and_seat(draws):
        env = gymnasium.make(LUCKLESS, seat=0, opponent="threshold", reshuffle="draw", target=60)
        env.reset(seed=1)
        for action in [0] * draws + [1]:
            env.step(action)
        state, cards = sevens.new_game(env.unwrapped.rules), {}
        for move in env.unwrapped.game_state().history():
            stage = state.render().splitlines()[0]
            state.apply(move)
            if move.startswith("card"):
                cards.setdefault((stage, state.actor), []).append(move)
        return [moves[:2] for (_, seat), moves in cards.items() if seat >= 0][:4]

    assert len(cards_by_round_and_seat(1)) == 4
    assert cards_by_round_and_seat(1) == cards_by_round_and_seat(3)


@both_games
def test_what_was_returned_never_changes_and_may_be_written_to(env_id):
    env, rng = gymnasium.make(env_id), np.random.default_rng(0)
    expected, kept = episode(env, 0), [env.reset(seed=0)]
    while len(kept) < len(expected):
        kept.append(env.step(some_actions(env.unwrapped.action_masks(), rng)))
        env.unwrapped.action_masks()[:] = 0
    episode(env, 1)
    assert same(kept, expected)


@every_id
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_game_goes_on_identically_and_independently(env_id, clone):
    env = gymnasium.make(env_id, opponent=[any_legal, "random"])
    env.step(env.reset(seed=2)[1]["action_mask"].argmax())
    twin = clone(env)
    assert same([*finish(twin), *episode(twin, None)], [*finish(env), *episode(env, None)])


def test_a_pickle_whose_records_are_laid_out_otherwise_is_refused():
    pickled = pickle.dumps(gymnasium.make(LUCKLESS))
    (layout,) = re.findall(rb"[0-9a-f]{64}", pickled)
    with pytest.raises(ValueError, match="pickled by another release"):
        pickle.loads(pickled.replace(layout, layout[::-1]))


@both_games
@pytest.mark.parametrize("opponent", ["random", any_legal])
def test_rewards_sum_to_the_seats_return(env_id, opponent):
    env, seats = gymnasium.make(env_id, opponent=opponent).unwrapped, set()
    for seed in range(20):
        rewards = [step[1] for step in episode(env, seed)[1:]]
        scale = getattr(env.rules.options, "chips", 1)
        assert sum(rewards) * scale == pytest.approx(env.game_state().returns()[env.seat])
        assert env_id != LUCKLESS or (not any(rewards[:-1]) and abs(rewards[-1]) == 1)
        seats.add(env.seat)
    assert seats == set(range(env.rules.seats))


def test_a_game_that_ends_before_the_learner_moves_is_returned_and_counted():
    env = gymnasium.make(SEVEN_AND_A_HALF, seat=3, max_duels=1)
    observation, info = env.reset(seed=0)
    assert env.unwrapped.game_state().actor == sevens.OVER
    assert observation in env.observation_space
    (action,) = np.flatnonzero(info["action_mask"])
    assert env.step(action)[1:4] == (-5 / 200, True, False)


@both_games
def test_a_step_limit_truncates_and_never_terminates(env_id):
    for limit in ({"max_moves": 4}, {"max_moves": 1, "seat": 1}, {"max_episode_steps": 2}):
        env = gymnasium.make(env_id, **limit)
        *_, terminated, truncated, info = episode(env, 0)[-1]
        assert (terminated, truncated) == (False, True)
        assert info["action_mask"].any()
        assert env.unwrapped.game_state().actor != sevens.OVER


@pytest.mark.filterwarnings("ignore:a masked action")
@pytest.mark.parametrize("max_moves", [11, 12])  # seat 0's turn, and the learner's first
def test_a_game_cut_short_before_the_first_step_keeps_to_its_mask(max_moves):
    env = gymnasium.make("sevens/LucklessSevenDraft-v0", seat=1, max_moves=max_moves)
    for action in range(env.action_space.n):
        mask = env.reset(seed=0)[1]["action_mask"]
        *_, truncated, info = env.step(action)
        assert (truncated, info["illegal_action"]) == (True, not mask[action])
        assert np.array_equal(info["action_mask"], mask)


def test_a_game_that_ends_at_the_move_limit_is_not_truncated():
    env = gymnasium.make(SEVEN_AND_A_HALF, seat=1, max_duels=1, pack={7: 44}, max_moves=2)
    assert episode(env, 0)[-1][2:4] == (True, False)


def test_a_masked_action_is_replaced_flagged_and_warned_of_once():
    env, twin = (gymnasium.make("sevens/LucklessSevenDraft-v0") for _ in range(2))
    mask = env.reset(seed=0)[1]["action_mask"]
    twin.reset(seed=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(3):
            observation, *_, info = env.step(0)
            assert info["illegal_action"] is True
            assert np.array_equal(observation, twin.step(mask.argmax())[0])
            mask = info["action_mask"]
    assert ["masked action" in str(warning.message) for warning in caught] == [True]
    assert env.step(mask.argmax())[4]["illegal_action"] is False


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (4, r"action 4 \(hit\) is masked; the legal actions are \[0, 1"),
        (-1, "outside the action space, 0 to 11"),
        (12, "outside the action space"),
        (np.uint64(2**64 - 1), "outside the action space"),
        (2**80, "outside the action space"),
        (1.0, "should be an integer"),
        (True, "should be an integer"),
        (None, "should be an integer"),
        ("keep", "should be an integer"),
        (np.array([0, 1]), "should be one integer"),
    ],
)
def test_a_refused_action_changes_nothing(action, message):
    for illegal in ("raise", "replace")[: 1 if "masked" in message else 2]:
        env = gymnasium.make(SEVEN_AND_A_HALF, seat=1, illegal=illegal)
        expected = episode(env, 0)
        start = env.reset(seed=0)
        with pytest.raises(ValueError, match=message):
            env.step(action)
        assert same([start, *finish(env)], expected)


def test_an_env_must_be_reset_first_and_after_the_end():
    env = gymnasium.make(LUCKLESS, render_mode="ansi").unwrapped
    for call in (lambda: env.step(0), env.render, env.game_state):
        with pytest.raises(ResetNeeded):
            call()
    episode(env, 0)
    with pytest.raises(ResetNeeded):
        env.step(0)


@both_games
def test_the_text_shows_the_learners_view_unless_asked_to_reveal(env_id):
    for reveal in (False, True):
        env = gymnasium.make(env_id, render_mode="ansi", reveal=reveal, seat=1).unwrapped
        env.reset(seed=0)
        assert env.render() == env.game_state().render(None if reveal else 1)
        assert ("?" in env.render()) != reveal


def test_human_mode_shows_each_step_without_being_asked(capsys):
    matplotlib.use("agg")  # with no window, the table is printed
    env = gymnasium.make(LUCKLESS, render_mode="human")
    steps = episode(env, 0)
    assert capsys.readouterr().out.count("Luckless Seven") == len(steps)


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponnent": "random"}, "Did you mean 'opponent'"),
        ({"targt": 20}, "Did you mean 'target'"),
        ({"target": 0}, "target=0"),
        ({"opponent": "heuristc"}, "Did you mean 'heuristic'"),
        ({"opponent": "expert"}, r"sevens_agents.load\(name, rules\)"),
        ({"opponent": 3}, "3 cannot play"),
        ({"opponent": []}, "1 to 256 opponents"),
        ({"seat": 2}, "seat should be a whole number from 0 to 1"),
        ({"illegal": "ignore"}, "'replace' or 'raise'"),
        ({"max_moves": 0}, "max_moves should be"),
        ({"render_mode": "asni"}, "Did you mean 'ansi'"),
    ],
)
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_bad_argument_is_refused_with_its_cause(make, arguments, message):
    with pytest.raises(SevensError, match=message):
        make(LUCKLESS, **arguments)


@pytest.mark.parametrize("seed", [-1, 1.5, "x", [1]])
def test_a_bad_seed_changes_nothing(seed):
    env = gymnasium.make(LUCKLESS)
    expected = [*episode(env, 0), *episode(env, None)]
    start = env.reset(seed=0)
    with pytest.raises(SevensError, match="seed should be a whole number"):
        env.reset(seed=seed)
    assert same([start, *finish(env), *episode(env, None)], expected)
