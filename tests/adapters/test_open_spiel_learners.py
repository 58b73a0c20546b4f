"""OpenSpiel's deep learners on the information state tensor, and its policies as agents."""

import pickle

import numpy as np
import pytest

import sevens
import sevens_agents

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python import policy, rl_agent_policy, rl_environment  # noqa: E402
from open_spiel.python.algorithms import exploitability  # noqa: E402
from open_spiel.python.pytorch import deep_cfr, nfsp  # noqa: E402

ONE_ROUND = sevens.Rules(
    "luckless-seven", hand_size=0, target=4, table_size=3, top_card=3, copies=2, max_rounds=1
)
ONE_DUEL = sevens.Rules("seven-and-a-half", seats=2, max_duels=1, ante=2, pack={2: 22, 5: 22})


def share_of_uniforms_exploitability(game, learnt):
    table = policy.tabular_policy_from_callable(game, learnt.action_probabilities)
    table.action_probability_array /= table.action_probability_array.sum(axis=1, keepdims=True)
    uniform = exploitability.exploitability(game, policy.UniformRandomPolicy(game))
    return exploitability.exploitability(game, table) / uniform


def test_deep_cfr_learns_and_is_scored_as_an_agent():
    np.random.seed(0)  # noqa: NPY002 - it deals from the global stream
    game = sevens.open_spiel_game(ONE_ROUND)
    solver = deep_cfr.DeepCFRSolver(
        game,
        policy_network_layers=(64,),
        advantage_network_layers=(64,),
        num_iterations=8,
        num_traversals=100,
        learning_rate=0.01,
        batch_size_advantage=64,
        batch_size_strategy=256,
        memory_capacity=10_000,
        policy_network_train_steps=400,
        advantage_network_train_steps=100,
    )
    solver.solve()
    assert share_of_uniforms_exploitability(game, solver) < 0.3
    (result,) = sevens_agents.evaluate(solver, ONE_ROUND, against="random", games=400)
    assert result.low > 0.1


def test_nfsp_learns():
    env = rl_environment.Environment(sevens.open_spiel_game(ONE_ROUND))
    env.seed(0)
    (size,), actions = env.observation_spec()["info_state"], env.action_spec()["num_actions"]
    assert size == ONE_ROUND.observation_space("history").shape[0]
    settings = {
        "reservoir_buffer_capacity": 20_000,
        "anticipatory_param": 0.5,
        "optimizer_str": "adam",
        "learn_every": 16,
        "min_buffer_size_to_learn": 200,
        "update_target_network_every": 100,
        "epsilon_start": 0.1,
        "rl_learning_rate": 0.003,
        "sl_learning_rate": 0.003,
    }
    agents = {seat: nfsp.NFSP(seat, size, actions, [64], **settings) for seat in range(2)}
    for _ in range(4000):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.current_player()].step(step).action])
        for agent in agents.values():
            agent.step(step)
    average = nfsp.MODE.AVERAGE_POLICY
    with agents[0].temp_mode_as(average), agents[1].temp_mode_as(average):
        learnt = rl_agent_policy.JointRLAgentPolicy(env.game, agents, use_observation=False)
        assert share_of_uniforms_exploitability(env.game, learnt) < 0.6


def test_rules_of_unbounded_length_have_no_information_state_tensor():
    game = sevens.open_spiel_game("luckless-seven")
    assert not game.get_type().provides_information_state_tensor
    with pytest.raises(sevens.SevensError, match="set max_rounds"):
        game.new_initial_state().information_state_tensor(0)
    with pytest.raises(sevens.SevensError, match="set max_rounds"):
        deep_cfr.DeepCFRSolver(game)


@pytest.mark.parametrize("rules", [ONE_DUEL, sevens.Rules("seven-and-a-half", passes=1)], ids=repr)
def test_the_ladder_has_the_envs_actions(rules):
    game, rng = sevens.open_spiel_game(rules, ladder=True), np.random.default_rng(0)
    assert game.num_distinct_actions() == len(rules.actions) == 12
    assert pickle.loads(pickle.dumps(game)).ladder
    assert pyspiel.load_game(str(game)).ladder
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    state = game.new_initial_state()
    while not state.is_terminal():
        if (seat := state.current_player()) >= 0:
            assert state.legal_actions_mask() == state.game_state().action_mask(seat).tolist()
        state.apply_action(rng.choice(state.legal_actions()))


@pytest.mark.parametrize("ladder", [False, True])
def test_an_agent_scores_the_same_after_a_trip_through_open_spiel(ladder):
    game = sevens.open_spiel_game(ONE_DUEL, ladder=ladder)
    ours = sevens_agents.load("heuristic", ONE_DUEL)
    first, second = (
        sevens_agents.evaluate(agent, ONE_DUEL, against="threshold", games=60)[0].raw_mean
        for agent in (ours, game.policy(ours))
    )
    assert first == second
