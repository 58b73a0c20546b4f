"""A released import path."""

from sevens_agents.evaluation.collecting import Collected, collect

__all__ = ["Collected", "collect"]
