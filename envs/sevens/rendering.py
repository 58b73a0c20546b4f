"""Showing an env's game, for the single and the vector env alike."""

from typing import Any

from sevens.errors import SevensError, brief, suggest
from sevens.table import Table

METADATA: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 2}


class Renderer:
    """Draws the learner's view, or with `reveal` every card. It uses no random numbers."""

    def __init__(self, mode: str | None, reveal: bool) -> None:
        if mode is not None and mode not in METADATA["render_modes"]:
            advice = suggest(mode, METADATA["render_modes"])
            raise SevensError(f"render_mode {brief(mode)} is unknown. {advice}")
        self._mode, self._reveal = mode, reveal

    def render(self, table: Table, row: int) -> Any:
        if self._mode is None:
            return None
        engine, slot = table.engine, table.slots[row]
        seats = range(engine.seats) if self._reveal else [int(slot.seat)]
        return engine.game.describe(engine.options, slot.game, seats)

    def close(self) -> None:
        """Release whatever the mode holds open."""
