"""Opponents, and ways to play and compare episodes."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from games.variants import IDS, some_actions

LUCKLESS, SEVEN_AND_A_HALF = "sevens/LucklessSeven-v0", "sevens/SevenAndAHalf-v0"
every_id = pytest.mark.parametrize("env_id", IDS)
both_games = pytest.mark.parametrize("env_id", [LUCKLESS, SEVEN_AND_A_HALF])


def any_legal(observations, masks, rng):
    return some_actions(masks, rng)


def first_legal(observations, masks, rng):
    return masks.argmax(axis=1)


class AnyMove:
    def choose(self, state, rng):
        return str(rng.choice(state.legal_moves()))


def finish(env, seed=0, between=lambda: None):
    """The steps to the end of the episode."""
    rng, steps = np.random.default_rng(seed), []
    while not steps or not any(steps[-1][2:4]):
        between()
        steps.append(env.step(some_actions(env.get_wrapper_attr("action_masks")(), rng)))
    return steps


def episode(env, seed, between=lambda: None):
    return [env.reset(seed=seed), *finish(env, between=between)]


def same(first, second):
    return data_equivalence(tuple(first), tuple(second), exact=True)
