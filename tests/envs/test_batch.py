"""`sevens.new_batch`, in which the caller plays every seat."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

import sevens
from envs.episodes import episode, same
from envs.test_vector_env import BAD_ACTIONS
from games.variants import LUCKLESS, SEVEN_AND_A_HALF, some_actions
from sevens import OVER, SevensError
from sevens.games import BUILT_IN, GAMES

every_game = pytest.mark.parametrize("game", BUILT_IN)


def go_on(games, count):
    rng = np.random.default_rng(0)
    return [tuple(games.step(some_actions(games.mask, rng))) for _ in range(count)]


@every_game
def test_a_step_has_a_row_for_each_game_and_a_reward_for_each_seat(game):
    games = sevens.new_batch(game, 5, seed=0)
    rules, step = games.rules, games.step(games.mask.argmax(axis=1))
    assert len(games) == 5
    assert (step.actor >= 0).all()
    assert step.observation.shape == (5, *rules.observation_space().shape)
    assert (step.mask.shape, step.mask.dtype) == ((5, len(rules.actions)), np.int8)
    assert step.rewards.shape == (5, rules.seats)
    for name in ("actor", "observation", "mask", "rewards", "terminated", "truncated"):
        assert getattr(games, name) is getattr(step, name)


@every_game
def test_the_batch_deals_the_cards_of_a_single_env_with_that_seed(game):
    env = gymnasium.make(next(iter(GAMES[game])), opponent="random")
    episode(env, 9)
    history = env.unwrapped.game_state().history()
    games, state = sevens.new_batch(game, 1, seed=9), sevens.new_game(game)
    for move in history:
        if state.actor >= 0:
            games.apply([move])
        state.apply(move)
    assert games.terminated.all()
    assert games.state(0).history() == history


@every_game
def test_seeds_copies_and_returned_arrays(game):
    games = sevens.new_batch(game, 4, seed=1)
    steps = go_on(games, 20)
    saved, twins = copy.deepcopy(steps), [copy.deepcopy(games), pickle.loads(pickle.dumps(games))]
    later = go_on(games, 200)
    assert same(steps, saved)
    assert all(same(go_on(twin, 200), later) for twin in twins)
    games.reset(seed=1)
    assert same(go_on(games, 20), saved)
    games.reset()
    assert not same(go_on(games, 20), saved)


def test_an_ended_game_shows_for_one_step_and_is_then_dealt_again():
    options = {"seats": 2, "max_duels": 1, "pack": {7: 44}}
    games = sevens.new_batch(SEVEN_AND_A_HALF, 1, seed=0, illegal="raise", **options)
    assert games.apply(["keep"]).rewards.tolist() == [[0, -5 / 200]]
    end = games.apply(["bet 4"])
    assert (end.actor[0], end.terminated[0], end.truncated[0]) == (OVER, True, False)
    assert end.rewards.tolist() == [[9 / 200, -4 / 200]]
    for deal_again in (lambda twin: twin.step([5]), lambda twin: twin.apply([None])):
        fresh = deal_again(copy.deepcopy(games))
        assert (fresh.actor[0], fresh.terminated[0], fresh.illegal_action[0]) == (1, False, False)
        assert not fresh.rewards.any()


def test_the_move_limit_truncates():
    games = sevens.new_batch(LUCKLESS, 2, seed=0, max_moves=2)
    assert not games.step([0, 0]).truncated.any()
    end = games.step([0, 0])
    assert (end.truncated & ~end.terminated & (end.actor == OVER) & end.mask.any(axis=1)).all()
    assert games.step([0, 0]).actor.tolist() == [0, 0]


def test_the_default_move_limit_stops_a_game_that_would_never_end():
    def whole_pot(observations, masks):
        """The player stakes the pot and closes; the dealer hits until bust."""
        last = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        return np.where(masks[:, 0], 0, np.where(observations[:, dealing] > 0, 4, last))

    options = {"seats": 2, "pack": {3: 44}, "restart_passes": True}
    games = sevens.new_batch(SEVEN_AND_A_HALF, 1, seed=0, log_moves=False, **options)
    dealing, steps = games.rules.observation_fields["role"].start, 0
    while games.actor[0] != OVER:
        games.step(whole_pot(games.observation, games.mask))
        steps += 1
    assert (steps, games.truncated[0], games.terminated[0]) == (10_000, True, False)


def test_a_state_read_from_a_batch_is_its_own():
    games = sevens.new_batch(LUCKLESS, 1, seed=0)
    before = games.state(0).history()
    games.state(0).apply("stand")
    assert games.state(0).history() == before
    with pytest.raises(SevensError, match="from 0 to 0"):
        games.state(1)
    with pytest.raises(SevensError, match="log_moves=True"):
        sevens.new_batch(LUCKLESS, 1, log_moves=False).state(0)


def test_a_masked_action_is_replaced_and_flagged():
    games, twin = (sevens.new_batch(SEVEN_AND_A_HALF, 2, seed=0) for _ in range(2))
    with pytest.warns(UserWarning, match="masked action"):
        step = games.step([1, 5])
    assert step.illegal_action.tolist() == [False, True]
    assert np.array_equal(step.observation, twin.step([1, 0]).observation)


@pytest.mark.parametrize(("actions", "message"), BAD_ACTIONS)
def test_refused_actions_change_nothing(actions, message):
    games, twin = (sevens.new_batch(SEVEN_AND_A_HALF, 4, seed=0, illegal="raise") for _ in range(2))
    with pytest.raises(SevensError, match=message):
        games.step(actions)
    assert same(go_on(games, 5), go_on(twin, 5))


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (["keep", "hit"], "'hit' is not legal in game 1"),
        (["keep", "card 1"], "'card 1' is not legal in game 1"),  # the number of `swap low`
        (["keep", None], "None is not legal in game 1"),
        (["keep", "keep" + " " * 200 + "x"], "not legal in game 1"),
        (["keep"], "a list of 2 moves"),
        ("ab", "a list of 2 moves"),
        (None, "a list of 2 moves"),
        ({"a": 0, "b": 0}, "a list of 2 moves"),
    ],
)
def test_refused_moves_change_nothing(moves, message):
    games, twin = (sevens.new_batch(SEVEN_AND_A_HALF, 2, seed=0) for _ in range(2))
    with pytest.raises(SevensError, match=message):
        games.apply(moves)
    assert same(go_on(games, 5), go_on(twin, 5))


def test_a_misspelt_argument_is_named():
    with pytest.raises(SevensError, match="Did you mean 'threads'"):
        sevens.new_batch(LUCKLESS, 2, thread=2)
