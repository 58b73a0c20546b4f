"""A GRU on `raw` observations: train it, score it, export it, and score it again from its file.

It needs the `onnx` extra. To be quick it imitates a script; any loss would do in its place.
"""

import argparse
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import torch
from torch import nn

import sevens
import sevens_agents

RULES = sevens.Rules("luckless-seven", hand_size=0)
GAMES, STEPS, WIDTH = 128, 16, 64


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Linear(RULES.observation_space("raw").shape[0], WIDTH)
        self.core = nn.GRUCell(WIDTH, WIDTH)
        self.decoder = nn.Linear(WIDTH, len(RULES.actions))

    def forward(self, observations, memory):
        memory = self.core(self.encoder(observations).relu(), memory)
        return self.decoder(memory), memory


class Recurrent(sevens_agents.Policy):
    observation = "raw"

    def __init__(self, network):
        self.network = network

    def initial_memory(self, rows):
        return torch.zeros(rows, WIDTH)

    def act(self, observations, masks, memory):
        logits, memory = self.network(torch.from_numpy(observations), memory)
        return logits.masked_fill(torch.from_numpy(masks == 0), -torch.inf).softmax(1), memory


def teacher(observations):
    """Stand when ahead of a seat that has stood, or else from 17 on."""
    fields = RULES.fields_of("raw")
    own, rivals = np.rint(observations[:, fields["totals"]].T * RULES.options.target)
    rival_stood = observations[:, fields["stood"]][:, 1] > 0
    return np.where(rival_stood, own > rivals, own >= 17).astype(np.int64)


def train(network, updates):
    settings = {"observation": "raw", "opponent": "random", "autoreset_mode": "SameStep"}
    envs = gymnasium.make_vec("sevens/LucklessSeven-v0", GAMES, hand_size=0, **settings)
    observations, info = envs.reset(seed=0)
    optimizer, memory = torch.optim.Adam(network.parameters(), 0.01), torch.zeros(GAMES, WIDTH)
    for _ in range(updates):
        loss = 0
        for _ in range(STEPS):
            logits, memory = network(torch.from_numpy(observations), memory)
            actions = teacher(observations) * info["action_mask"][:, 1]
            loss += nn.functional.cross_entropy(logits, torch.from_numpy(actions))
            observations, _, terminated, truncated, info = envs.step(actions)
            memory = memory * torch.from_numpy(~(terminated | truncated))[:, None]
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        memory = memory.detach()


def main(updates):
    torch.manual_seed(0)
    network = Network()
    train(network, updates)
    (result,) = sevens_agents.evaluate(Recurrent(network), RULES, against="random", games=4000)
    print(f"the policy against random: {result.mean:+.3f}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recurrent.onnx")
        sevens_agents.export_onnx(network, path, RULES, observation="raw", memory=WIDTH)
        (result,) = sevens_agents.evaluate(path, against="random", games=4000)
    print(f"its file against random: {result.mean:+.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=200)
    main(parser.parse_args().updates)
