"""Exact solutions, best responses and the planning expert.

Each game has a package here with three modules:

- `solving.solve(rules, progress) -> Solution`
- `best_response.exact_obstacle(rules) -> str | None`, the reason why there is no exact answer,
  and `best_response.best_response_values(agent, rules, progress) -> list[float]`, one a seat
- `expert.make_expert(rules) -> Agent`
"""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from sevens.rules import Rules
    from sevens_agents.agent_files import StoredAgent

# Called with the share of the work done so far, from 0 to 1.
Progress = Callable[[float], object]


class Chart(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Solution(NamedTuple):
    figures: dict[str, Any]  # JSON data
    charts: Sequence[Chart]  # what a player wants to know
    agent: "StoredAgent"


def solver_module(rules: "Rules", name: str) -> Any:
    return importlib.import_module(f"{__name__}.{rules.name.replace('-', '_')}.{name}")
