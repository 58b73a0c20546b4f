"""Lines to and from a person."""

import contextlib
import importlib
import io
import sys

import typer

from sevens.core.spectator import Scene
from sevens_agents.runtime import output


def say(text: str = "", *, bold: bool = False) -> None:
    """Print text, with control characters escaped so that a name cannot steer the terminal."""
    typer.secho(output.plain(text), bold=bold or None)


def tell(scene: Scene) -> None:
    for text, headline in scene.lines:
        say(f"* {text}" if headline else f"  {text}", bold=headline)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def ask(prompt: str) -> str:
    """A line in lower case with single spaces. The end of input raises `EOFError`."""
    if sys.stdin is None or output.is_closed():
        raise EOFError
    if is_interactive():
        with contextlib.suppress(ImportError):
            importlib.import_module("readline")  # gives input() editing keys and a history
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "replace":
        with contextlib.suppress(io.UnsupportedOperation):  # it has been read from already
            sys.stdin.reconfigure(errors="replace")
    line = " ".join(input(prompt).lstrip("\N{BYTE ORDER MARK}").lower().split())
    if not is_interactive():
        say(line)  # no terminal has echoed it
    return line
