"""A released import path."""

from sevens.gym.env import SevensEnv

__all__ = ["SevensEnv"]
