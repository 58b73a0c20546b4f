"""Ratios to a peer, measured in turns so that both sides meet the same machine."""

import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pages import markdown_table

RUNS = 5


class Spread(NamedTuple):
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: list[float]) -> "Spread":
        return cls(statistics.median(samples), min(samples), max(samples))

    def __format__(self, style: str) -> str:
        return f"{self.median:{style}} ({self.low:{style}} to {self.high:{style}})"


def in_turns(
    measures: Mapping[str, Callable[[], float]], runs: int = RUNS, warm_up: bool = True
) -> dict[str, list[float]]:
    """Each measure's samples. A first call of each, which may compile, is thrown away."""
    samples: dict[str, list[float]] = {name: [] for name in measures}
    for _ in range(warm_up + runs):
        for name, measure in measures.items():
            samples[name].append(measure())
    return {name: values[warm_up:] for name, values in samples.items()}


def rate(work: Callable[[], int], seconds: float = 0.6) -> Callable[[], float]:
    """A measure of units a second, for work that returns the units it did."""

    def measure() -> float:
        done, started = 0, time.perf_counter()
        while time.perf_counter() < started + seconds:
            done += work()
        return done / (time.perf_counter() - started)

    return measure


def duration(work: Callable[[], object]) -> Callable[[], float]:
    def measure() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return measure


def ratio(ours: list[float], theirs: list[float]) -> Spread:
    return Spread.of([one / other for one, other in zip(ours, theirs, strict=True)])


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print(markdown_table(header, rows), flush=True)
