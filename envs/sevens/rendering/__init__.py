"""Text, pictures and the window, all drawn from a game's view."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sevens.rendering.picture import as_picture
from sevens.rendering.view import View

if TYPE_CHECKING:
    from sevens.core.state import State


def draw(
    state: "State", seat: int | None = None, *, names: Sequence[str] | None = None, scale: int = 1
) -> NDArray[np.uint8]:
    """The table as a picture: an array of 640 x 960 x RGB.

    Args:
        state: The position.
        seat: Show only what this seat can see. By default, show every card.
        names: What to call each seat.
        scale: From 1 to 4. It multiplies the height and the width.
    """
    return as_picture(View(**state.view(seat, names=names)), scale)
