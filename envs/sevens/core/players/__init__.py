"""Whoever can fill a seat: a baseline, a user's policy, or an agent."""

from typing import Any

from sevens.core.players.acting import ActingPlayer
from sevens.core.players.actions import checked_action, checked_actions, masked_message
from sevens.core.players.base import BaselinePlayer, Player, blamed_on
from sevens.core.players.callbacks import PolicyPlayer, StatePlayer
from sevens.core.players.text import TextPlayer
from sevens.errors import SevensError, brief

__all__ = [
    "ActingPlayer",
    "BaselinePlayer",
    "Player",
    "as_player",
    "blamed_on",
    "checked_action",
    "checked_actions",
    "masked_message",
]


def as_player(source: Any, name: str | None = None) -> Player:
    if isinstance(source, Player):
        return source
    if isinstance(source, str):
        return BaselinePlayer(source)
    if isinstance(source, type) and (hasattr(source, "act") or hasattr(source, "reply")):
        raise SevensError(f"{source.__name__} is a class: give an instance, {source.__name__}()")
    name = name or getattr(source, "name", None) or getattr(source, "__name__", None)
    name = str(name or type(source).__name__)
    if callable(getattr(source, "act", None)) and hasattr(source, "initial_memory"):
        return ActingPlayer(source, name)
    if callable(getattr(source, "reply", None)):
        return TextPlayer(source, name)
    if callable(getattr(source, "choose", None)):
        return StatePlayer(source, name)
    if callable(source):
        return PolicyPlayer(source, name)
    raise SevensError(
        f"{brief(source)} cannot play: give a baseline's name, a loaded agent, a Policy, a "
        "function (observations, masks, rng) -> actions, or an object with choose(state, rng)"
    )
