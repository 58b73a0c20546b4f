"""Seeded options from the ends of their ranges, and policies unlike any baseline."""

import contextlib
import random

from sevens import Rules, SevensError

CHOICES = {
    "luckless-seven": {
        "target": [1, 3, 20, 60],
        "rounds_to_win": [1, 2, 6],
        "max_rounds": [1, 2, 12],
        "top_card": [2, 10, 20],
        "copies": [1, 4, 100],
        "table_size": [2, 4, 9],
        "hand_size": [0, 1, 7],
        "deck": ["random", "build", "draft"],
        "pool": [["+10"], ["-10", "+-9", "1&10"], ["+1", "-1", "+-2", "+6", "2&3"]],
        "pool_copies": [12],
        "opener": ["alternate", "loser", "first"],
        "reshuffle": ["round", "draw", "empty"],
    },
    "seven-and-a-half": {
        "seats": [2, 2, 3, 8],
        "chips": [2, 200, 100_000, 100_000],
        "ante": [1, 1, 99, 50_000, 99_999],
        "passes": [1, 3],
        "max_duels": [1, 1, 2, None],
        "pack": [{0.5: 16, 1: 9, 4: 9, 7: 10}, {3: 22, 4: 22}, {0.5: 43, 7: 1}, {0.5: 4, 7: 40}],
        "hits_face_up": [True, False],
    },
}


def extreme_rules(game, seed):
    rng = random.Random(seed)
    while True:
        with contextlib.suppress(SevensError):
            return Rules(game, **{name: rng.choice(each) for name, each in CHOICES[game].items()})


def last_action(observations, masks, rng):
    """It bets all that it can, and plays every side card at once."""
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def seldom_bold(observations, masks, rng):
    """Its few large bets are what a short run of deals does not show."""
    bold = rng.random(len(masks)) < 0.03
    return bold * last_action(observations, masks, rng) + ~bold * masks.argmax(axis=1)


MATCHES = [
    ("heuristic", "threshold"),
    ("random", "heuristic"),
    (last_action, "heuristic"),
    (seldom_bold, "threshold"),
    ("expert", "heuristic"),
]
