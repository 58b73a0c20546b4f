"""Seven and a Half: duels against a dealer for a pot that the dealer may take whole."""

from sevens.games.seven_and_a_half.actions import action_of, is_legal, move_of, write_mask
from sevens.games.seven_and_a_half.baselines import baseline_move
from sevens.games.seven_and_a_half.drawing import describe
from sevens.games.seven_and_a_half.information import witness
from sevens.games.seven_and_a_half.narration import SHORTHANDS, introduce, narrate, shorthand_moves
from sevens.games.seven_and_a_half.notation import Notation, action_meanings
from sevens.games.seven_and_a_half.observation import (
    action_outcomes,
    observation_fields,
    write_observation,
)
from sevens.games.seven_and_a_half.options import Options, usual_decisions
from sevens.games.seven_and_a_half.picture import picture
from sevens.games.seven_and_a_half.records import GAME, RETURN_UNIT, RULES, SELDOM_USED, STATISTICS
from sevens.games.seven_and_a_half.redrawing import redraw
from sevens.games.seven_and_a_half.rules import (
    apply_move,
    draw_label,
    draw_outcome,
    outcome_copies,
    outcome_count,
    seat_return,
)
from sevens.games.seven_and_a_half.setup import prepare

__all__ = [
    "GAME",
    "RETURN_UNIT",
    "RULES",
    "SELDOM_USED",
    "SHORTHANDS",
    "STATISTICS",
    "Notation",
    "Options",
    "action_meanings",
    "action_of",
    "action_outcomes",
    "apply_move",
    "baseline_move",
    "describe",
    "draw_label",
    "draw_outcome",
    "introduce",
    "is_legal",
    "move_of",
    "narrate",
    "observation_fields",
    "outcome_copies",
    "outcome_count",
    "picture",
    "prepare",
    "redraw",
    "seat_return",
    "shorthand_moves",
    "usual_decisions",
    "witness",
    "write_mask",
    "write_observation",
]
