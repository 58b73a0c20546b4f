"""A released import path."""

from sevens_agents.policies.agent import ActionAgent, Agent, DeterministicAgent

__all__ = ["ActionAgent", "Agent", "DeterministicAgent"]
