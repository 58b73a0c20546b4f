"""A game as a small YAML file: its options, its players and every move, chance included."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sevens.core.rules import Rules
from sevens.core.spectator import checked_names, seat_names
from sevens.core.state import State
from sevens.errors import SevensError
from sevens.validation import Settings, canonical_key, canonical_keys, whole_number
from sevens_agents.storage.files import check_version, read_text, write_file
from sevens_agents.storage.yaml_input import parse_yaml

FORMAT = "sevens-replay"
VERSION = 1
MAX_BYTES = 8 * 2**20


class Replay(NamedTuple):
    """A game after its last saved move, and a name for each seat."""

    state: State
    players: tuple[str, ...]


class _Contents(Settings):
    game: str
    options: dict[str, Any] | None = None
    players: list[str] | None = None
    moves: Any


def save_replay(path: str | os.PathLike[str], state: State, players: Sequence[str]) -> None:
    """Write a game, finished or not, with a name for each seat.

    Args:
        path: The file to write.
        state: The game.
        players: What to call each seat.
    """
    header = {
        "format": FORMAT,
        "version": VERSION,
        "game": state.rules.name,
        # The defaults too, so that the file means the same if one of them changes.
        "options": state.rules.to_dict(),
        "players": checked_names(players, state.rules),
    }
    lines = [yaml.safe_dump(header, sort_keys=False, default_flow_style=None) + "moves: |"]
    position = State(state.rules)
    for move in state.history():
        lines.append(f"  {move}" if position.actor < 0 else f"  {move:<12} # seat {position.actor}")
        position.apply(move)
    data = "\n".join([*lines, ""]).encode()
    if len(data) > MAX_BYTES:
        raise SevensError(f"cannot write {path}: a replay is limited to {MAX_BYTES:,} bytes")
    write_file(Path(path), data)


def load_replay(path: str | os.PathLike[str]) -> Replay:
    """Read a replay and check every move against the rules.

    Args:
        path: The file to read.
    """
    text = read_text(Path(path), "replay", MAX_BYTES)
    contents = _Contents.parse(_checked_format(path, parse_yaml(text, str(path))), str(path))
    try:
        state = State(Rules(contents.game, **(contents.options or {})))
        players = checked_names(contents.players or seat_names(state.rules.seats), state.rules)
    except SevensError as error:
        raise SevensError(f"{path}: {error}") from None
    for place, move in _moves(contents.moves):
        try:
            state.apply(move)
        except SevensError as error:
            raise SevensError(f"{path}, line {_line_of_move(text, place)}: {error}") from None
    return Replay(state, tuple(players))


def _checked_format(path: object, document: Any) -> dict[str, Any]:
    """The rest of the document. This comes first, as a newer file may hold unknown keys."""
    values = canonical_keys(document) if isinstance(document, dict) else {}
    if canonical_key(values.pop("format", None)) != canonical_key(FORMAT):
        raise SevensError(f"{path} is not a replay: it lacks the line 'format: {FORMAT}'")
    version = whole_number(f"{path}: version", values.pop("version", None), 1, 10**9)
    check_version(path, "replay", version, VERSION)
    return values


def _moves(moves: Any) -> Iterator[tuple[int, Any]]:
    """Each move with its place among the lines of a block, or among the items of a list."""
    if isinstance(moves, str):
        for place, line in enumerate(moves.split("\n")):
            if move := line.partition("#")[0].strip():
                yield place, move
    elif moves is not None:
        yield from enumerate(moves if isinstance(moves, list) else [moves])


def _line_of_move(text: str, place: int) -> int:
    root: Any = yaml.compose(text, yaml.BaseLoader)
    node = next((node for key, node in root.value if canonical_key(key.value) == "moves"), root)
    if isinstance(node, yaml.SequenceNode):
        return int(node.value[place].start_mark.line) + 1
    in_block = isinstance(node, yaml.ScalarNode) and node.style == "|"
    return int(node.start_mark.line) + 1 + (place + 1 if in_block else 0)
