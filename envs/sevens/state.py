"""A released import path."""

from sevens.core.state import State, _replay, new_game

__all__ = ["State", "_replay", "new_game"]
