"""What the agents' side knows about one game. All of it is optional."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from sevens.core import Flags, Ints
from sevens.core.rules import Rules
from sevens_agents.games.luck_model import LuckModel
from sevens_agents.policies.agent import Agent
from sevens_agents.policies.agent_files import StoredAgent

# Called with the share of the work done so far, from 0 to 1.
Progress = Callable[[float], object]


class Chart(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Solution(NamedTuple):
    """A game, solved.

    Attributes:
        figures: What `sevens solve --json` writes.
        charts: What a player wants to know.
        agent: It plays the solution, and `agent.save(path)` writes it.
    """

    figures: dict[str, Any]
    charts: Sequence[Chart]
    agent: StoredAgent

    @property
    def value(self) -> float:
        """Seat 0's return."""
        return float(self.figures["value"])


class Solver(NamedTuple):
    solve: Callable[[Rules, Progress], Solution]
    exact_obstacle: Callable[[Rules], str | None]  # why these rules have no exact best response
    best_response_values: Callable[[Agent, Rules, Progress], list[float]]  # one for each seat
    agent_class: type[StoredAgent]  # of a solution


class Choices(NamedTuple):
    """One row of a strategy chart, with an entry in each array for each decision."""

    chart: str
    situation: str
    counted: Flags
    column: Ints
    share: NDArray[Any]  # from 0 to 1


class StrategyCharts(NamedTuple):
    totals: Callable[[Rules], list[str]]  # the columns
    choices: Callable[[Rules, Any, Any, Ints], Iterable[Choices]]  # (rules, public, own, moves)


class Toolkit(NamedTuple):
    expert: Callable[[Rules], Agent] | None = None
    champions: Path | None = None  # a folder of agent files
    solver: Solver | None = None
    luck: LuckModel | None = None  # by default, a value function is fitted
    charts: StrategyCharts | None = None
