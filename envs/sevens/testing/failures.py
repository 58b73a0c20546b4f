"""How the conformance suite says what is wrong."""

from collections.abc import Sequence

from sevens.errors import SevensError


class ConformanceError(SevensError, AssertionError):
    """A game breaks a promise of the interface."""


def require(holds: object, fault: str, moves: Sequence[str] | None = None) -> None:
    if not holds:
        where = "" if moves is None else f", after the moves {list(moves)}"
        raise ConformanceError(fault + where)
