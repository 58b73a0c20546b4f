"""Agents for the Sevens games: loading, training, solving and scoring.

Names load on first use, so that the command line starts without Numba or torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sevens_agents.evaluation.scoring import evaluate
    from sevens_agents.loading import load
    from sevens_agents.policies.agent import Agent

__all__ = ["Agent", "evaluate", "load"]

_HOMES = {"Agent": "policies.agent", "evaluate": "evaluation.scoring", "load": "loading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sevens_agents' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sevens_agents.{_HOMES[name]}"), name)
