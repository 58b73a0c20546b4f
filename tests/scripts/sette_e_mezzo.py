"""Sette e Mezzo scripts in four styles, written after the expert and never used to tune it.

Each is a user's policy, `(observations, masks, rng) -> actions`. Totals are in card values.
"""

from functools import partial

import numpy as np


def scripts(rules):
    styles = bluffer, timid, plunger, watcher
    return {style.__name__: partial(play, style, rules) for style in styles}


def play(style, rules, observations, masks, rng):
    """A style says whether to bet the most, and the totals to stand on as player and as banker."""
    seen = {name: observations[:, place] for name, place in rules.observation_fields.items()}
    total, (betting, _, banking) = (seen["total"].argmax(axis=1) + 1) / 2, seen["phase"].T > 0
    bold, player_goal, banker_goal = style(seen, total, rng)
    stand = rules.actions.index("stand")
    hit = np.where(banking, 0, rng.integers(stand, size=len(total)))  # up or down
    draws = np.where(total < np.where(banking, banker_goal, player_goal), hit, stand)
    return np.where(betting, np.where(bold, len(rules.actions) - 1, stand + 1), draws)


def bluffer(seen, total, rng):
    """Bets the most on a third of its poor cards, and then stands on anything."""
    bold = (total >= 6) | (rng.random(len(total)) < 1 / 3)
    return bold, np.where(seen["bets"][:, 0] == 1, 0, 5), 5.5


def timid(seen, total, rng):
    return total >= 7, 4, 4.5


def plunger(seen, total, rng):
    return total > 0, 6, 6


def watcher(seen, total, rng):
    """As banker, it draws to the mean of what it takes the players to hold, weighted by bets."""
    showing, bets = seen["totals"][:, 1:] * 7.5, seen["bets"][:, 1:]
    guesses = np.where(bets == 1, 6.5, np.maximum(showing + 1, 5)).clip(max=7)
    goal = (guesses * bets).sum(axis=1) / np.maximum(bets.sum(axis=1), 1e-6) - 0.5
    return (total >= 6) | (total == 0.5), np.where(seen["draw_odds"][:, 0] < 0.5, 8, 0), goal
