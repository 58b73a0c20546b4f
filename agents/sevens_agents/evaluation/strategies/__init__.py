"""What an agent does on each total, counted in real games.

Each game has a module here with `totals(rules)`, the charts' columns, and
`choices(rules, public, own, moves)`, which yields the `Choices` in a batch of decisions.
"""

import importlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens.engine.records import Flags, Ints
from sevens.rules import Rules
from sevens.turns import Turns
from sevens_agents.agent import Agent, Probabilities
from sevens_agents.evaluation.matches import deals_for, play_deals


class Choices(NamedTuple):
    """One row of a chart, with an entry in each array for each decision."""

    chart: str
    situation: str
    counted: Flags
    column: Ints
    share: NDArray[Any]  # from 0 to 1


class ChartRow(NamedTuple):
    chart: str
    situation: str
    shares: list[float | None]  # None where the total never came up
    decisions: list[int]


class _Watched(Agent):
    def __init__(self, agent: Agent, rules: Rules) -> None:
        self.agent, self.name, self.needs_history = agent, agent.name, agent.needs_history
        self.game, self.columns = _module(rules), len(chart_totals(rules))
        self.sums: dict[tuple[str, str], NDArray[np.float64]] = {}  # of shares; of decisions

    def move_probabilities(self, turns: Turns) -> Probabilities:
        return self.agent.move_probabilities(turns)

    def select_moves(self, turns: Turns, rng: np.random.Generator) -> Ints:
        moves = self.agent.select_moves(turns, rng)
        for row in self.game.choices(turns.rules, *turns.records, moves):
            sums = self.sums.setdefault((row.chart, row.situation), np.zeros((2, self.columns)))
            sums[0] += np.bincount(row.column[row.counted], row.share[row.counted], self.columns)
            sums[1] += np.bincount(row.column[row.counted], minlength=self.columns)
        return moves


def _module(rules: Rules) -> Any:
    return importlib.import_module(f"{__name__}.{rules.name.replace('-', '_')}")


def chart_totals(rules: Rules) -> list[str]:
    return list(_module(rules).totals(rules))


def chart_strategy(
    agent: Agent,
    opponents: Sequence[Agent],
    rules: Rules,
    games: int,
    seed: int,
    max_moves: int | None,
) -> list[ChartRow]:
    """From about `games` games, shared among the opponents, each on deals of its own."""
    watched, deals = _Watched(agent, rules), deals_for(rules, games // len(opponents))
    for place, opponent in enumerate(opponents):
        for _ in play_deals(watched, opponent, rules, deals, seed + place, max_moves=max_moves):
            pass
    return [
        ChartRow(
            *labels,
            [float(share / count) if count else None for share, count in sums.T],
            [int(count) for count in sums[1]],
        )
        for labels, sums in watched.sums.items()
        if sums[1].any()
    ]
