"""Luckless Seven: a race to 20 with a hand of side cards that must last the match."""

from sevens.games.luckless_seven.baselines import baseline_move
from sevens.games.luckless_seven.drawing import describe
from sevens.games.luckless_seven.information import redraw, witness
from sevens.games.luckless_seven.narration import SHORTHANDS, introduce, narrate, shorthand_moves
from sevens.games.luckless_seven.notation import Notation, action_meanings
from sevens.games.luckless_seven.observation import (
    action_outcomes,
    observation_fields,
    write_observation,
)
from sevens.games.luckless_seven.options import Options, usual_decisions
from sevens.games.luckless_seven.picture import picture
from sevens.games.luckless_seven.records import GAME, RETURN_UNIT, RULES, SELDOM_USED, STATISTICS
from sevens.games.luckless_seven.rules import (
    action_of,
    apply_move,
    draw_label,
    draw_outcome,
    is_legal,
    move_of,
    outcome_copies,
    outcome_count,
    seat_return,
    write_mask,
)
from sevens.games.luckless_seven.setup import prepare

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
