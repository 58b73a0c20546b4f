"""Rough values of positions, from which `evaluate` measures luck.

A game's module models each side by a few habits, counted in other games, and values positions
under that model. Luck is the value of what chance did less the mean value of what it might have
done. So it averages zero whatever the values are: a poor model only removes less noise.

Each module exports:

- `game`, the game's package, and `NOTES`, a record to scribble on during one game
- `KEEPS_NOTES`: whether a move's luck reads notes from earlier moves
- `WEIGHTS`, the weight of each kind of luck before any is fitted
- `new_habits()`, arrays of counts; the first axis is the side, the last the alternatives
- `fit(rules, odds, previous)`: an array of one model record, from those counts as probabilities
- the kernels `count_move(rules, game, sides, move, habits)` and
  `add_luck(rules, game, sides, move, uniform, model, notes, luck)`, both called before each move.
  `sides` is AGENT or OPPONENT for each seat; `uniform` says that the mover is `random`.
"""

import importlib
from typing import Any

from sevens.rules import Rules


def luck_values(rules: Rules) -> Any:
    return importlib.import_module(f"{__name__}.{rules.name.replace('-', '_')}")
