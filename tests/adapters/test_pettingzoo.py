import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence

import sevens
from sevens.games import BUILT_IN, GAMES
from sevens.rendering import draw

checks = pytest.importorskip("pettingzoo.test")

VARIANTS = [
    ("luckless-seven", {}),
    ("luckless-seven", {"deck": "draft"}),
    ("luckless-seven", {"deck": "build", "rounds_to_win": 1}),
    ("seven-and-a-half", {"seats": 5}),
    ("seven-and-a-half", {"seats": 2, "bets": "exact", "hits_face_up": False, "passes": 1}),
]
variants = pytest.mark.parametrize(("name", "options"), VARIANTS)
games = pytest.mark.parametrize("name", ["luckless-seven", "seven-and-a-half"])


def started(name, seed=0, **arguments):
    env = sevens.pettingzoo_env(name, **arguments)
    env.reset(seed=seed)
    return env


def play(env, seed=0, turns=2**63):
    """Yield each agent and what `last` gave it, then make a random legal move."""
    rng = np.random.default_rng(seed)
    for agent in env.agent_iter(turns):
        last = view, _, terminated, truncated, _ = env.last()
        yield agent, *last
        ended = terminated or truncated
        env.step(None if ended else rng.choice(np.flatnonzero(view["action_mask"])))


@variants
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.filterwarnings("ignore:reset ignored the options")
def test_passes_pettingzoos_own_checks(name, options, capsys):
    checks.api_test(sevens.pettingzoo_env(name, **options), num_cycles=300)
    checks.seed_test(lambda: sevens.pettingzoo_env(name, **options), num_cycles=50)
    assert "Passed API test" in capsys.readouterr().out


@variants
@pytest.mark.parametrize("max_moves", [None, 7])
def test_each_seats_rewards_sum_to_its_return(name, options, max_moves):
    for seed in range(3):
        env = started(name, seed, max_moves=max_moves, **options)
        totals = dict.fromkeys(env.possible_agents, 0.0)
        for agent, _, reward, *_ in play(env, seed):
            totals[agent] += reward
        scale = getattr(env.rules.options, "chips", 1)
        assert list(totals.values()) == pytest.approx(np.divide(env.game_state().returns(), scale))


def test_a_seat_that_never_moves_is_paid_and_retired():
    env = started("seven-and-a-half", seats=4, max_duels=1)
    turns = [turn for turn in play(env) if turn[0] == "player_3"]
    assert [(reward, terminated) for _, _, reward, terminated, *_ in turns] == [(-5 / 200, True)]


@variants
def test_a_seat_sees_its_own_view_and_waits_with_an_empty_mask(name, options):
    env, rng = started(name, **options), np.random.default_rng(0)
    for mover, _, _, terminated, *_ in play(env, turns=30):
        state = env.game_state()
        for seat, agent in enumerate(env.possible_agents):
            view, twin = env.observe(agent), state.resample(seat, rng)
            assert np.array_equal(view["observation"], twin.observe(seat))
            assert view["action_mask"].any() == (agent == mover)
            assert terminated or np.array_equal(view["action_mask"], twin.action_mask(seat))


@games
def test_a_seed_gives_the_deals_of_the_batch(name):
    env, batch = started(name, 11), sevens.new_batch(name, 1, seed=11)
    for _ in range(2):
        while batch.actor[0] != sevens.OVER:
            random.random()
            assert env.agent_selection == f"player_{batch.actor[0]}"
            action = np.flatnonzero(batch.mask[0])[-1]
            env.step(action)
            assert batch.step([action]).rewards[0].tolist() == list(env.rewards.values())
        assert env.game_state().history() == batch.state(0).history()
        env.reset()
        batch.step([0])


@games
def test_a_step_limit_is_a_truncation(name):
    env = started(name, max_moves=3)
    endings = [(terminated, truncated) for *_, terminated, truncated, _ in play(env)]
    assert endings == [(False, False)] * 3 + [(False, True)] * env.rules.seats
    with pytest.raises(ResetNeeded):
        env.step(0)


@games
@pytest.mark.parametrize("action", [-1, 10**6, 1.0, None, "0", True, [0]])
def test_a_bad_action_is_refused_as_in_gymnasium(name, action):
    env, single = started(name), gymnasium.make(next(iter(GAMES[name])))
    single.reset(seed=0)
    before = env.game_state().history()
    with pytest.raises(sevens.SevensError) as ours:
        env.step(action)
    with pytest.raises(sevens.SevensError) as theirs:
        single.step(action)
    assert str(ours.value) == str(theirs.value)
    assert env.game_state().history() == before


@games
def test_a_masked_action_is_replaced_and_flagged_or_refused(name):
    env, lawful, strict = started(name), started(name), started(name, illegal="raise")
    mover, mask = env.agent_selection, env.last()[0]["action_mask"]
    with pytest.warns(UserWarning, match="masked action was replaced"):
        env.step(mask.argmin())
    lawful.step(mask.argmax())
    assert env.game_state().history() == lawful.game_state().history()
    assert [agent for agent, info in env.infos.items() if info["illegal_action"]] == [mover]
    with pytest.raises(sevens.SevensError, match="is masked"):
        strict.step(mask.argmin())
    assert data_equivalence(strict.last(), started(name).last())


@games
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically_and_independently(name, clone):
    env = started(name)
    list(play(env, turns=5))
    twin = clone(env)
    assert data_equivalence(list(play(twin, 1)), list(play(env, 1)))
    env.reset()
    twin.reset()
    assert env.game_state().history() == twin.game_state().history()


@games
def test_what_was_returned_never_changes_and_infos_keep_their_keys(name):
    kept = [(turn, copy.deepcopy(turn)) for turn in play(started(name))]
    assert all(data_equivalence(turn, snapshot) for turn, snapshot in kept)
    assert {tuple(turn[-1]) for turn, _ in kept} == {("illegal_action",)}


@games
@pytest.mark.parametrize("reveal", [False, True])
def test_rendering_shows_the_selected_seats_view_and_changes_nothing(name, reveal):
    env, unseen = started(name, render_mode="ansi", reveal=reveal), started(name)
    for agent, *_ in play(env, turns=12):
        seat = None if reveal else env.possible_agents.index(agent)
        assert env.render() == env.game_state().render(seat)
    list(play(unseen, turns=12))
    assert env.game_state().history() == unseen.game_state().history()


@games
def test_a_picture_is_the_selected_seats(name):
    env = started(name, render_mode="rgb_array")
    env.step(env.last()[0]["action_mask"].argmax())
    state = env.game_state()
    assert np.array_equal(env.render(), draw(state, state.actor))
    assert not np.array_equal(env.render(), draw(state))


def test_misuse_is_named():
    env = sevens.pettingzoo_env("luckless-seven", max_moves=1)
    for call in (lambda: env.step(0), lambda: env.observe("player_0"), env.render):
        with pytest.raises(ResetNeeded):
            call()
    env.reset()
    with pytest.raises(sevens.SevensError, match="player_1"):
        env.observe("player_2")
    env.step(0)
    with pytest.raises(sevens.SevensError, match="with None"):
        env.step(0)
    with pytest.raises(sevens.SevensError, match="target"):
        sevens.pettingzoo_env("luckless-seven", targett=3)


@pytest.mark.parametrize("env_id", [env_id for ids in BUILT_IN.values() for env_id in ids])
def test_pettingzoos_make_has_every_id(env_id):
    import pettingzoo

    env = pettingzoo.make("aec", env_id, max_moves=1)
    assert env.rules == gymnasium.make(env_id).unwrapped.rules
    env.reset(seed=0)
    assert list(play(env))[-1][4], "the move limit truncates it"


def test_input_that_would_do_nothing_says_so():
    env = started("luckless-seven")
    with pytest.warns(UserWarning, match=r"ignored the options \['target'\]"):
        env.reset(options={"target": 15})
    with pytest.warns(UserWarning, match="setting max_moves changes no game"):
        env.max_moves = 3
    env.render_mode = "ansi"
    assert "Luckless Seven" in env.render()
