"""Each kind of opponent in an env."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import sevens
import sevens_agents
from envs.episodes import (
    LUCKLESS,
    SEVEN_AND_A_HALF,
    AnyMove,
    both_games,
    episode,
    first_legal,
    same,
)
from sevens import SevensError


@both_games
def test_the_default_opponent_is_heuristic_and_a_loaded_agent_plays_as_its_name_does(env_id):
    agent = sevens_agents.load("heuristic", gymnasium.make(env_id).unwrapped.rules)

    class ByState:
        choose = agent.choose

    expected = episode(gymnasium.make(env_id), 3)
    for opponent in ("Heuristic", agent, ByState()):
        assert same(episode(gymnasium.make(env_id, opponent=opponent), 3), expected)


def test_a_policy_gets_its_own_seats_view():
    seen = []

    def policy(observations, masks, rng):
        seen.append(observations[0].copy())
        return first_legal(observations, masks, rng)

    env = gymnasium.make(SEVEN_AND_A_HALF, opponent=policy, seat=0, passes=1).unwrapped
    episode(env, 0)
    state, expected = sevens.new_game(env.rules), []
    for move in env.game_state().history():
        expected += [state.observe(state.actor)] if state.actor > 0 else []
        state.apply(move)
    assert np.array_equal(seen, expected)


def test_a_chooser_cannot_see_the_learners_cards():
    hands = set()

    class Spy(AnyMove):
        def choose(self, state, rng):
            hands.add(tuple(state.history()[:4]))
            return super().choose(state, rng)

    env = gymnasium.make(LUCKLESS, opponent=Spy(), seat=0)
    episode(env, 0)
    assert hands
    assert tuple(env.unwrapped.game_state().history()[:4]) not in hands


def test_a_list_gives_each_other_seat_one_opponent_for_each_episode():
    env = gymnasium.make(SEVEN_AND_A_HALF, seat=0, passes=1)
    dealer, rosters = env.unwrapped.rules.observation_fields["dealer"], set()

    def named(name):
        def policy(observations, masks, rng):
            seated.setdefault(int(observations[0, dealer].argmax()), set()).add(name)
            return first_legal(observations, masks, rng)

        return policy

    env.unwrapped.set_opponent([named("a"), named("b"), named("never")], [1, 1, 0])
    for seed in range(40):
        seated = {}
        episode(env, seed)
        assert [len(names) for names in seated.values()] == [1] * 3
        rosters.add("".join(min(seated[seat]) for seat in sorted(seated)))
    assert len(rosters) == 8
    assert set("".join(rosters)) == {"a", "b"}


def test_an_opponent_can_be_replaced_in_the_middle_of_a_game():
    env = gymnasium.make(LUCKLESS, opponent="threshold", seat=0).unwrapped
    env.reset(seed=0)
    env.set_opponent(lambda observations, masks, rng: np.ones(len(masks), int))
    env.step(0)
    assert env.game_state().history()[-2] == "stand"


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda observations, masks, rng: 1 / 0, "raised ZeroDivisionError"),
        (lambda observations, masks, rng: masks.argmin(axis=1), "is masked"),
        (lambda observations, masks, rng: [999], "outside the action space"),
        (lambda observations, masks, rng: [0.0], "should be integers"),
        (lambda observations, masks, rng: 0, r"shape \(1,\)"),
    ],
)
def test_a_broken_opponent_is_blamed_and_a_reset_recovers(policy, message):
    env = gymnasium.make(LUCKLESS, opponent=policy, seat=0).unwrapped
    env.reset(seed=0)
    with pytest.raises(SevensError, match=f"the policy '<lambda>' .*{message}"):
        env.step(0)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.set_opponent("heuristic")
    assert same(episode(env, 1), episode(gymnasium.make(LUCKLESS, seat=0), 1))
