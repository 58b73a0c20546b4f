"""Agents of a user's own, for `--agent`. The server runs in the folder of its test."""

import time
from pathlib import Path


class First:
    def choose(self, state, rng):
        return state.legal_moves()[0]


class Failing:
    def choose(self, state, rng):
        raise RuntimeError(f"my secret is {state.information_state(state.actor)}")


class Gated(First):
    """It says that it has been asked, and then thinks until the test lets it go on."""

    def choose(self, state, rng):
        Path("asked").touch()
        while not Path("gate").exists():
            time.sleep(0.02)
        return super().choose(state, rng)
