"""Collect the heuristic's games as a Minari data set, then clone its play from them."""

import os
import tempfile

import minari
import numpy as np
import torch

import sevens
import sevens_agents
from sevens_agents.datasets import collect

RULES = sevens.Rules("luckless-seven")

with tempfile.TemporaryDirectory() as folder:
    os.environ["MINARI_DATASETS_PATH"] = folder
    # The same as: sevens collect heuristic sevens/heuristic-v0 --game luckless-seven --games 500
    collect("heuristic", RULES, "sevens/heuristic-v0", games=500)
    episodes = list(minari.load_dataset("sevens/heuristic-v0").iterate_episodes())

# An episode has one more observation and mask than it has actions.
observations = np.concatenate([episode.observations[:-1] for episode in episodes])
masks = np.concatenate([episode.infos["action_mask"][:-1] for episode in episodes])
actions = torch.tensor(np.concatenate([episode.actions for episode in episodes]))

torch.manual_seed(0)
network = torch.nn.Sequential(
    torch.nn.Linear(observations.shape[1], 64), torch.nn.ReLU(), torch.nn.Linear(64, masks.shape[1])
)


def logits(observations, masks):
    return network(torch.tensor(observations)).masked_fill(torch.tensor(masks) == 0, -1e9)


def score():
    def policy(observations, masks, rng):
        return logits(observations, masks).argmax(dim=1)

    return sevens_agents.evaluate(policy, RULES, against="threshold", games=2000)[0].mean


before, rng = score(), np.random.default_rng(0)
optimiser = torch.optim.Adam(network.parameters(), 5e-3)
for _ in range(600):
    rows = rng.integers(len(actions), size=256)
    loss = torch.nn.functional.cross_entropy(logits(observations[rows], masks[rows]), actions[rows])
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
print(f"cloning: mean return {before:+.3f} before, {score():+.3f} after")
