"""Means and their 95% intervals, in constant memory."""

import math

import numpy as np
from numpy.typing import ArrayLike

NORMAL_95 = 1.959963984540054


def t_95(degrees: int) -> float:
    """The half-width of a 95% interval, in standard errors."""
    if degrees > 10_000:
        return NORMAL_95 + 2.373 / degrees  # to 1e-7, and scipy takes longer to load than a match
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


class RunningMean:
    """The mean of independent samples that arrive in batches."""

    def __init__(self, samples: ArrayLike = ()) -> None:
        self.count, self.mean, self._squares = 0, 0.0, 0.0
        self.add(samples)

    def add(self, samples: ArrayLike) -> None:
        values = np.asarray(samples, np.float64)
        if not values.size:
            return
        count, shift = self.count + values.size, float(values.mean()) - self.mean
        self._squares += float(values.var()) * values.size
        self._squares += shift**2 * self.count * values.size / count
        self.mean += shift * values.size / count
        self.count = count

    @property
    def variance(self) -> float:
        return self._squares / (self.count - 1)

    def squared_error(self, padding: float = 0.0) -> float:
        """The variance of the mean, with `padding` added to the sum of squared deviations."""
        return (self._squares + padding) / (self.count - 1) / self.count

    def interval(self, padding: float = 0.0) -> tuple[float, float]:
        margin = t_95(self.count - 1) * math.sqrt(self.squared_error(padding))
        return self.mean - margin, self.mean + margin
