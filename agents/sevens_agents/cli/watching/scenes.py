"""A replay as a series of tables, each with what is said about it."""

import itertools
from collections.abc import Iterator

from sevens.games import Remark
from sevens.spectator import Spectator
from sevens.state import State
from sevens_agents.cli.watching.terminal import ask, say, tell

Scene = list[Remark]  # remarks that share a table

_KEYS = "Enter: next, b: back, a number: go there, q: quit"


def scenes_of(game: State, spectator: Spectator) -> Iterator[tuple[int, Scene]]:
    """Each scene, with the number of moves made so far."""
    state = State(game.rules)
    yield 0, spectator.introduce()
    for made, move in enumerate(game.history(), 1):
        remarks = spectator.follow(state, move)
        for _, scene in itertools.groupby(remarks, lambda remark: id(remark.table)):
            yield made, list(scene)


def step_through(scenes: list[Scene], spectator: Spectator) -> None:
    """Show one scene at a time, until the person steps past the last or leaves."""
    say(_KEYS)
    place = 0
    while place < len(scenes):
        say(f"\n{spectator.describe(scenes[place][0].table)}\n")
        tell(scenes[place])
        try:
            place = _next_place(place, len(scenes))
        except (EOFError, KeyboardInterrupt):
            say()
            return


def _next_place(place: int, count: int) -> int:
    while True:
        typed = ask(f"[{place + 1}/{count}] ")
        if typed in ("", "n", "next"):
            return place + 1
        if typed in ("b", "back"):
            return max(place - 1, 0)
        if typed in ("q", "quit", "exit"):
            return count
        if typed.isdecimal() and len(typed) < 10 and 1 <= int(typed) <= count:
            return int(typed) - 1
        say(_KEYS)
