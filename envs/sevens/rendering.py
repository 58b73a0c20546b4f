"""Showing a game: a `State` as a picture, and every env's render modes."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens.canvas import HEIGHT, WIDTH
from sevens.engine.records import Record
from sevens.errors import SevensError, brief, suggest
from sevens.spectator import Spectator
from sevens.state import State, record_of
from sevens.table import Table
from sevens.validation import true_or_false
from sevens.window import Window

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 2}

_NO_SCREEN = (
    "sevens: no window can open here (no screen, or Matplotlib has no interactive backend), so "
    "the table is printed instead. render_mode='rgb_array' gives pictures without a screen."
)


def draw(
    state: State, seat: int | None = None, *, names: Sequence[str] | None = None, scale: int = 1
) -> NDArray[np.uint8]:
    """The table as one seat sees it, or with every card shown: 640 x 960 x RGB, times `scale`."""
    return np.array(Spectator(state.rules, seat, names).picture(record_of(state), scale))


class Renderer:
    """Draws one seat's view, or with `reveal` every card. It uses no random numbers."""

    def __init__(self, mode: str | None, reveal: bool) -> None:
        self.mode, self._reveal = mode, true_or_false("reveal", reveal)
        self._window: Window | None = None
        self._has_screen = True

    @property
    def mode(self) -> str | None:
        return self._mode

    @mode.setter
    def mode(self, mode: str | None) -> None:
        if mode is not None and mode not in METADATA["render_modes"]:
            advice = suggest(mode, METADATA["render_modes"])
            raise SevensError(f"render_mode {brief(mode)} is unknown. {advice}")
        self._mode = mode

    def render(self, table: Table, row: int) -> Any:
        """A game of an env, from the learner's seat. The window shows only the first game."""
        if self._mode is None or (self._mode == "human" and row):
            return None
        slot = table.slots[row]
        return self._show(Spectator(table.rules, None if self._reveal else slot.seat), slot.game)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self._mode, self._reveal)  # a copy opens a window of its own

    def _show(self, spectator: Spectator, game: Record) -> Any:
        if self._mode == "ansi":
            return spectator.describe(game)
        if self._mode == "rgb_array":
            return np.array(spectator.picture(game))
        if self._window is None:
            self._window = Window(1 / METADATA["render_fps"])
            self._has_screen = self._window.open(WIDTH, HEIGHT)
            if not self._has_screen:
                print(_NO_SCREEN, file=sys.stderr)
        if not self._has_screen:
            print(spectator.describe(game), end="\n\n")
        elif self._window.is_open:
            self._window.show(np.array(spectator.picture(game)))
        return None
