"""Every env's render modes."""

import sys
from typing import Any

from sevens.core.simulator import Simulator
from sevens.core.spectator import Spectator
from sevens.errors import SevensError, brief, suggest
from sevens.rendering.canvas import HEIGHT, WIDTH
from sevens.rendering.picture import as_picture
from sevens.rendering.text import as_text
from sevens.rendering.view import View
from sevens.rendering.window import Window
from sevens.validation import true_or_false

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 2}

_NO_SCREEN = (
    "sevens: no window can open here (no screen, or Matplotlib has no interactive backend), so "
    "the table is printed instead. render_mode='rgb_array' gives pictures without a screen."
)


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

    def render(self, simulator: Simulator, row: int) -> Any:
        """A game of an env, from the learner's seat. The window shows only the first game."""
        if self._mode is None or (self._mode == "human" and row):
            return None
        shown = simulator.game_states[row]
        spectator = Spectator(simulator.rules, None if self._reveal else int(shown.seat))
        return self._show(spectator.view(shown.game))

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self._mode, self._reveal)  # a copy opens a window of its own

    def _show(self, view: View) -> Any:
        if self._mode == "ansi":
            return as_text(view)
        if self._mode == "rgb_array":
            return as_picture(view)
        if self._window is None:
            self._window = Window(1 / METADATA["render_fps"])
            self._has_screen = self._window.open(WIDTH, HEIGHT)
            if not self._has_screen:
                print(_NO_SCREEN, file=sys.stderr)
        if not self._has_screen:
            print(as_text(view), end="\n\n")
        elif self._window.is_open:
            self._window.show(as_picture(view))
        return None
