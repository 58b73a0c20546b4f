"""What scoring a user's recurrent policy costs, beyond the policy itself."""

import time

import torch

import sevens
import sevens_agents
from timing import Spread, print_table

WIDTH, GAMES = 128, 20_000


class TimedGRU(sevens_agents.Policy):
    observation = "raw"

    def __init__(self, rules: sevens.Rules) -> None:
        self.core = torch.nn.GRUCell(rules.observation_space("raw").shape[0], WIDTH)
        self.decoder, self.seconds = torch.nn.Linear(WIDTH, len(rules.actions)), 0.0

    def initial_memory(self, rows):
        return torch.zeros(rows, WIDTH)

    def act(self, observations, masks, memory):
        started = time.perf_counter()
        memory = self.core(torch.from_numpy(observations), memory)
        odds = self.decoder(memory).masked_fill(torch.from_numpy(masks == 0), -torch.inf).softmax(1)
        self.seconds += time.perf_counter() - started
        return odds, memory


def whole_over_policy(rules: sevens.Rules, correct_luck: bool) -> float:
    policy, started = TimedGRU(rules), time.perf_counter()
    sevens_agents.evaluate(
        policy, rules, against="heuristic", games=GAMES, correct_luck=correct_luck
    )
    return (time.perf_counter() - started) / policy.seconds


def scoring() -> None:
    rows = []
    for rules in map(sevens.Rules, sevens.games.BUILT_IN):
        runs = [[whole_over_policy(rules, on) for _ in range(4)][1:] for on in (False, True)]
        rows.append([rules.name, *(f"{Spread.of(each):.1f}" for each in runs)])
    print_table(["game", "time to score a GRU, over its own", "with luck taken out"], rows)
