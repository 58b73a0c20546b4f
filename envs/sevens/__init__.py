"""Reinforcement-learning environments for Luckless Seven and Seven and a Half.

Importing this registers the ids with Gymnasium, and with PettingZoo if it is installed.
Numba loads with the first game.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from sevens.engine.records import CHANCE, OVER
from sevens.errors import SevensError
from sevens.games import GAMES

if TYPE_CHECKING:
    from sevens.adapters import open_spiel_game, pettingzoo_env, rllib_env, sb3_vec_env, torchrl_env
    from sevens.batch import Batch, new_batch
    from sevens.rules import Rules
    from sevens.state import State, new_game

__version__ = "0.1.0"
__all__ = [
    "CHANCE",
    "OVER",
    "Batch",
    "Rules",
    "SevensError",
    "State",
    "new_batch",
    "new_game",
    "open_spiel_game",
    "pettingzoo_env",
    "rllib_env",
    "sb3_vec_env",
    "torchrl_env",
]

_HOMES = {
    "Batch": "batch",
    "new_batch": "batch",
    "Rules": "rules",
    "State": "state",
    "new_game": "state",
    "open_spiel_game": "adapters",
    "pettingzoo_env": "adapters",
    "rllib_env": "adapters",
    "sb3_vec_env": "adapters",
    "torchrl_env": "adapters",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sevens' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sevens.{_HOMES[name]}"), name)


def _register_with_gymnasium() -> None:
    for game, ids in GAMES.items():
        for env_id, options in ids.items():
            gymnasium.register(
                env_id,
                entry_point="sevens.env:SevensEnv",
                vector_entry_point="sevens.vector_env:SevensVectorEnv",
                kwargs={"game": game, **options},
                # The env checks its own input and order; each wrapper would slow it by a tenth.
                order_enforce=False,
                disable_env_checker=True,
            )


def _register_with_pettingzoo() -> None:
    try:
        from pettingzoo import register
    except ImportError:  # it is not installed, or is too old to have a registry
        return
    for game, ids in GAMES.items():
        for env_id, options in ids.items():
            entry_point = "sevens.adapters.pettingzoo:SevensAECEnv"
            register("aec", env_id, entry_point, kwargs={"game": game, **options})


_register_with_gymnasium()
_register_with_pettingzoo()
