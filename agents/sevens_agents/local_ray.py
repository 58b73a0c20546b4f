"""A released import path."""

from sevens_agents.runtime.local_ray import ray_session

__all__ = ["ray_session"]
