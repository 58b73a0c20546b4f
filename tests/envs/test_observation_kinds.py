"""`raw` and `history`, in every interface."""

import gymnasium
import numpy as np
import pytest

import sevens
from games.variants import IDS, positions, some_actions, walk
from sevens.env import SevensEnv
from sevens.vector_env import SevensVectorEnv

SMALL = [
    sevens.Rules(
        "luckless-seven",
        target=3,
        top_card=2,
        table_size=3,
        max_rounds=2,
        hand_size=1,
        side_deck_size=2,
        pool=["+-1", "1&2"],
        deck="draft",
        offer_size=2,
    ),
    sevens.Rules("seven-and-a-half", seats=2, max_duels=1, pack={3: 22, 4: 22}, ante=2),
    sevens.Rules(
        "seven-and-a-half", seats=3, max_duels=2, pack={2: 22, 4: 22}, ante=1, hits_face_up=False
    ),
    sevens.Rules("siete-y-media", seats=3, hands=1, max_bet=1),
]
small = pytest.mark.parametrize("rules", SMALL, ids=repr)


@small
def test_history_is_equal_exactly_when_the_information_states_are(rules):
    pairs = {
        (state.information_state(seat), state.observe(seat, "history").tobytes())
        for state in positions(rules, 2500)
        for seat in range(rules.seats)
    }
    assert 300 < len(pairs) < 2500 * rules.seats
    assert len(pairs) == len(dict(pairs)) == len({tensor for _, tensor in pairs})


@small
def test_a_seats_raw_observations_tell_apart_all_that_it_has_seen(rules):
    pairs = set()
    for seed in range(250):
        seen = [b""] * rules.seats
        for state in (state for state in walk(rules, seed) if state.actor >= 0):
            seen[state.actor] += state.observe(state.actor, "raw").tobytes()
            pairs.add((state.information_state(state.actor), (state.actor, seen[state.actor])))
    assert len(pairs) == len(dict(pairs)) == len({raw for _, raw in pairs}) > 50


@pytest.mark.parametrize("env_id", IDS)
def test_raw_has_no_odds_and_room_for_nearly_every_wait(env_id):
    envs = gymnasium.make_vec(env_id, 256, observation="raw")
    fields, (observations, info), overflows = envs.rules.fields_of("raw"), envs.reset(seed=0), []
    assert not [name for name in fields if "odds" in name or name in ("best_play", "seen", "deck")]
    for _ in range(150):
        observations, _, ended, _, info = envs.step(info["action_mask"].argmax(axis=1))
        overflows += observations[~ended, fields["overflow"].start].tolist()
        assert observations in envs.observation_space
    assert np.mean(overflows) < 0.002


@small
@pytest.mark.parametrize("observation", ["raw", "history"])
def test_the_envs_and_the_batch_give_the_states_observation(rules, observation):
    env = SevensEnv(rules, observation=observation, opponent="random")
    envs = SevensVectorEnv(rules, 2, observation=observation, log_moves=True)
    games, rng = (
        sevens.new_batch(rules, 2, seed=0, observation=observation),
        np.random.default_rng(0),
    )
    env.reset(seed=0), envs.reset(seed=0)
    for _ in range(30):
        seen, _, over, _, _ = env.step(some_actions(env.action_masks(), rng))
        assert seen in env.observation_space
        assert np.array_equal(seen, env.game_state().observe(env.seat, observation))
        if over:
            env.reset()
        seen = envs.step(some_actions(envs.action_masks(), rng))[0]
        assert np.array_equal(seen[1], envs.game_state(1).observe(envs.seats[1], observation))
        step = games.step(some_actions(games.mask, rng))
        assert np.array_equal(
            step.observation[1], games.state(1).observe(max(step.actor[1], 0), observation)
        )


def test_the_choice_changes_no_game_and_reaches_every_adapter():
    env_id, shape = (
        "sevens/SevenAndAHalf-v0",
        sevens.Rules("seven-and-a-half").observation_space("raw").shape,
    )
    both = [gymnasium.make_vec(env_id, 8, observation=name) for name in ("features", " Raw")]
    masks, _ = (envs.reset(seed=0)[1]["action_mask"] for envs in both)
    for _ in range(40):
        first, second = (envs.step(masks.argmax(axis=1)) for envs in both)
        assert np.array_equal(first[1], second[1])
        masks = first[-1]["action_mask"]
    assert sevens.sb3_vec_env(env_id, 2, observation="raw").reset().shape[1:] == shape
    assert sevens.rllib_env(env_id, observation="raw").reset()[0]["observations"].shape == shape
    pytest.importorskip("pettingzoo.test").api_test(
        sevens.pettingzoo_env("seven-and-a-half", observation="raw")
    )


@pytest.mark.parametrize(
    ("env_id", "arguments", "phrase"),
    [
        ("sevens/LucklessSeven-v0", {"observation": "history"}, "set max_rounds"),
        (
            "sevens/SevenAndAHalf-v0",
            {"observation": "history", "restart_passes": True},
            "set max_duels",
        ),
        ("sevens/SetteEMezzo-v0", {"observation": "history", "hands": 1000}, "over the limit"),
        ("sevens/SetteEMezzo-v0", {"observation": "rwa"}, "Did you mean 'raw'"),
        ("sevens/SetteEMezzo-v0", {"observation": ["raw"]}, "is unknown"),
    ],
)
def test_an_observation_that_cannot_be_given_is_refused(env_id, arguments, phrase):
    with pytest.raises(sevens.SevensError, match=phrase):
        gymnasium.make(env_id, **arguments)
