"""OpenSpiel's NFSP, trained for a given time and scored exactly."""

import time

import numpy as np
import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import nfsp

import sevens
import sevens_agents

# Its defaults are for runs of hours.
SETTINGS = {
    "reservoir_buffer_capacity": 200_000,
    "anticipatory_param": 0.5,
    "optimizer_str": "adam",
    "learn_every": 32,
    "min_buffer_size_to_learn": 200,
    "update_target_network_every": 300,
    "epsilon_start": 0.1,
    "rl_learning_rate": 0.003,
    "sl_learning_rate": 0.003,
}


class AveragePolicy(sevens_agents.Policy):
    observation = "history"  # which is the information state tensor, and starts with the seat

    def __init__(self, agents: list) -> None:
        self._networks = [agent._avg_network for agent in agents]

    def act(self, observations, masks, memory):
        inputs = torch.from_numpy(observations)
        logits = torch.where(inputs[:, :1] == 1, *(network(inputs) for network in self._networks))
        return logits.masked_fill(torch.from_numpy(masks) == 0, -torch.inf).softmax(dim=1), None


def train(game: str, seconds: float, seed: int) -> dict:
    rules = sevens.Rules(game)
    np.random.seed(seed)  # noqa: NPY002 - it draws from the global stream
    torch.set_num_threads(1)
    env = rl_environment.Environment(sevens.open_spiel_game(rules))
    env.seed(seed)
    (size,), actions = env.observation_spec()["info_state"], len(rules.actions)
    agents = [
        nfsp.NFSP(seat, size, actions, [64, 64], seed=2 * seed + seat, **SETTINGS)
        for seat in range(2)
    ]
    step, steps = env.reset(), 0  # it compiles before the clock starts
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        while not step.last():
            step, steps = env.step([agents[step.current_player()].step(step).action]), steps + 1
        for agent in agents:
            agent.step(step)
        step = env.reset()
    found = sevens_agents.exploit(AveragePolicy(agents), rules)
    return {"exploitability": found.exploitability, "steps": steps}
