"""Games for the tests of pictures, narration and replays."""

import itertools
from pathlib import Path

import numpy as np

import sevens
import sevens_agents

FIXTURES = Path(__file__).parents[1] / "fixtures"
LUCKLESS, HALF = "luckless-seven", "seven-and-a-half"
VARIANTS = {
    "luckless": (LUCKLESS, {}),
    "draft": (LUCKLESS, {"deck": "draft", "side_deck_size": 5, "rounds_to_win": 1}),
    "build": (LUCKLESS, {"deck": "build", "side_deck_size": 5, "rounds_to_win": 1}),
    "small-table": (LUCKLESS, {"table_size": 3, "copies": 1, "reshuffle": "empty"}),
    "no-hands": (LUCKLESS, {"hand_size": 0, "max_rounds": 2}),
    "half": (HALF, {"passes": 2}),
    "hidden-hits": (HALF, {"seats": 2, "passes": 1, "hits_face_up": False}),
    "crowd": (HALF, {"seats": 8, "passes": 2, "chips": 9, "ante": 2, "restart_passes": True}),
}


def new_game(variant):
    name, options = VARIANTS[variant]
    return sevens.new_game(name, **options)


def positions(state, seed, agent="random"):
    """Play the game out, and yield a copy of it before each move and at the end."""
    rng, player = np.random.default_rng(seed), sevens_agents.load(agent)
    while state.actor != sevens.OVER:
        yield state.copy()
        chance = state.actor == sevens.CHANCE
        state.apply(random_card(state, rng) if chance else player.choose(state, rng))
    yield state


def finished(variant, seed, agent="random"):
    return list(positions(new_game(variant), seed, agent))[-1]


def after(name, moves, **options):
    state = sevens.new_game(name, **options)
    for move in moves.split(","):
        state.apply(move.strip())
    return state


def spread(items, count):
    """About `count` of the items, the last among them."""
    items = list(items)
    return list(itertools.islice(reversed(items), 0, None, max(len(items) // count, 1)))


def random_card(state, rng):
    outcomes = state.chance_outcomes()
    return list(outcomes)[rng.choice(len(outcomes), p=list(outcomes.values()))]
