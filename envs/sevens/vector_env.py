"""A released import path."""

from sevens.gym.vector_env import SevensVectorEnv

__all__ = ["SevensVectorEnv"]
