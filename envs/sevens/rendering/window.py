"""A window that shows one picture after another, through whichever toolkit Matplotlib finds."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Window:
    def __init__(self, seconds_per_frame: float) -> None:
        self._seconds = seconds_per_frame
        self._figure: Any = None
        self._picture: Any = None
        self._due = 0.0

    def open(self, width: int, height: int) -> bool:
        """False if there is no screen to open it on."""
        from matplotlib import pyplot

        try:
            with pyplot.rc_context({"toolbar": "none"}):
                figure = pyplot.figure(figsize=(width / 100, height / 100), dpi=100)
        except ImportError:  # a toolkit was asked for by name, and cannot start
            return False
        if figure.canvas.manager is None or not figure.canvas.required_interactive_framework:
            pyplot.close(figure)
            return False
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        self._figure, self._picture = figure, axes.imshow(np.zeros((height, width, 3), np.uint8))
        figure.canvas.manager.set_window_title("Sevens")
        figure.show()
        return True

    @property
    def is_open(self) -> bool:
        """False once the user has closed it, too."""
        if self._figure is None:
            return False
        from matplotlib import pyplot

        return pyplot.fignum_exists(self._figure.number)

    def show(self, frame: NDArray[np.uint8]) -> None:
        """Show a frame once the one before has had its time."""
        canvas = self._figure.canvas
        if not np.array_equal(frame, self._picture.get_array()):
            canvas.start_event_loop(max(self._due - time.monotonic(), 0.001))  # 0 is for ever
            self._due = time.monotonic() + self._seconds
        if self.is_open:
            self._picture.set_data(frame)
            canvas.draw()
            canvas.flush_events()

    def close(self) -> None:
        if self._figure is not None:
            from matplotlib import pyplot

            pyplot.close(self._figure)
            self._figure = self._picture = None
