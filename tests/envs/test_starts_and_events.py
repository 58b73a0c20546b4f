"""Starting from a state, the game's events in the info, and hashable observations."""

import collections
import pickle

import gymnasium
import numpy as np
import pytest

import sevens
from games.variants import IDS, play, some_actions
from sevens.core.state import record_of

HALF = "sevens/SevenAndAHalf-v0"
DEALT = "card 7, card 0.5, card 2, card 6, card 3, card 3, card 1, card 4, keep"


def at_the_bet():
    return play(sevens.new_game("seven-and-a-half"), DEALT)


@pytest.mark.parametrize("observation", ["features", "raw"])
def test_an_env_goes_on_from_a_state_with_new_cards_for_each_seed(observation):
    env, start, histories = (
        gymnasium.make(HALF, observation=observation).unwrapped,
        at_the_bet(),
        [],
    )
    for seed in (0, 0, 1):
        seen, info = env.reset(seed=seed, options={"state": start})
        assert env.seat == 1
        assert np.array_equal(seen, start.observe(1, observation))
        total, over = 0, False
        while not over:
            env = pickle.loads(pickle.dumps(env)) if total == 0 else env
            seen, reward, over, _, info = env.step(int(info["action_mask"].argmax()))
            total += reward
        state = env.game_state()
        histories.append(state.history())
        assert np.array_equal(seen, state.observe(1, observation))
        assert total * 200 == pytest.approx(state.returns()[1] - start.returns()[1])
        assert state.history()[:9] == start.history() == at_the_bet().history()
    assert histories[0] == histories[1] != histories[2]
    env.reset()
    assert env.game_state().history()[:9] != start.history()


def test_with_a_fixed_seat_the_others_play_up_to_it():
    env = gymnasium.make(HALF, seat=2).unwrapped
    env.reset(seed=0, options={"state": at_the_bet()})
    assert (env.game_state().actor, env.game_state().history()[9]) == (2, "bet 15")


def test_each_game_of_a_batch_has_a_state_of_its_own():
    start, empty = at_the_bet(), sevens.new_game("seven-and-a-half")
    envs, games = gymnasium.make_vec(HALF, 3, log_moves=True), sevens.new_batch(start.rules, 3)
    options = {"state": [start, None, empty]}
    assert np.array_equal(envs.reset(seed=0, options=options)[0][0], start.observe(1))
    assert np.array_equal(games.reset(0, options=options).observation[0], start.observe(1))
    for state_of in (envs.game_state, games.state):
        assert [state_of(row).history()[:9] == start.history() for row in range(3)] == [
            True,
            False,
            False,
        ]
    assert games.apply(["bet 7", "keep", "keep"]).rewards[0].tolist() == [0] * 4
    adapter = sevens.sb3_vec_env(HALF, 2)
    adapter.set_options({"state": start})
    assert np.array_equal(adapter.reset(), [start.observe(1)] * 2)


def test_a_state_that_does_not_fit_is_refused_and_the_game_goes_on():
    env = gymnasium.make(HALF, seats=2, max_duels=1).unwrapped
    env.reset(seed=0)
    history = env.game_state().history()
    over = play(sevens.new_game(env.rules), "card 7, card 7, card 1, card 1, keep, bet 1")
    for state, phrase in [
        (at_the_bet(), "a State of"),
        ("keep", "a State of"),
        (over, "is over"),
        ([None] * 2, "list of 1"),
    ]:
        with pytest.raises(sevens.SevensError, match=phrase):
            env.reset(seed=5, options={"state": state})
    assert env.game_state().history() == history


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("env_id", [IDS[0], HALF, IDS[-1]])
def test_an_episodes_events_add_up_to_its_tally(env_id, mode):
    env, rng = gymnasium.make(env_id, events=True).unwrapped, np.random.default_rng(0)
    envs = gymnasium.make_vec(env_id, 1, events=True, autoreset_mode=mode)
    envs.reset(seed=[3])
    for episode in range(3):
        _, info = env.reset(seed=None if episode else 3)
        totals, over = collections.Counter(info["events"]), False
        assert not any(totals.values())
        while not over:
            action = some_actions(info["action_mask"], rng)
            _, _, over, _, info = env.step(action)
            totals.update(info["events"])
            in_batch = envs.step(np.array([action]))[-1]["events"]
            assert {name: in_batch[name][0] for name in totals} == info["events"]
        tally = record_of(env.game_state()).tally[env.seat]
        assert dict(totals) == dict(zip(tally.dtype.names, tally.tolist(), strict=True))
        assert "busts" in totals
        if mode == "NextStep":
            envs.step(np.zeros(1, int))


def test_tabular_q_learning_learns_to_stand():
    env = sevens.HashableObservation(
        gymnasium.make(IDS[0], hand_size=0, rounds_to_win=1, opponent="threshold"), ["gap", "lead"]
    )
    env = gymnasium.wrappers.RecordEpisodeStatistics(env, buffer_length=2000)
    values, rng = collections.defaultdict(lambda: np.zeros(2)), np.random.default_rng(0)
    for episode in range(12_000):
        (seen, _), over = env.reset(seed=episode), False
        while not over:
            exploring = rng.random() < 1 - episode / 9000
            action = int(rng.integers(2) if exploring else values[seen].argmax())
            later, reward, over, _, _ = env.step(action if env.unwrapped.action_masks()[1] else 0)
            values[seen][action] += 0.03 * (
                reward + (not over) * values[later].max() - values[seen][action]
            )
            seen = later
    assert len(seen) == len(env.observation_space) == 26
    assert np.mean(env.return_queue) > -0.1
    with pytest.raises(sevens.SevensError, match="Did you mean 'gap'"):
        sevens.HashableObservation(gymnasium.make(IDS[0]), ["gaps"])
