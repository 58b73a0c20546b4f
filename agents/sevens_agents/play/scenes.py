"""A replay as a series of views, each with what is said about it."""

from collections.abc import Iterator

from sevens.core.spectator import Scene, Spectator
from sevens.core.state import State, move_numbers
from sevens.rendering.text import as_text
from sevens_agents.play.terminal import ask, say, tell

_KEYS = "Enter: next, b: back, a number: go there, q: quit"


def scenes_of(game: State, spectator: Spectator) -> Iterator[tuple[int, Scene]]:
    """Each scene, with the number of moves made so far."""
    yield from ((0, scene) for scene in spectator.introduce())
    for made, move in enumerate(move_numbers(game), 1):
        yield from ((made, scene) for scene in spectator.follow(move))


def step_through(scenes: list[Scene]) -> None:
    """Show one scene at a time, until the person steps past the last or leaves."""
    say(_KEYS)
    place = 0
    while place < len(scenes):
        say(f"\n{as_text(scenes[place].view)}\n")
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
