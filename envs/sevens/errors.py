"""The error that bad input raises, and help with wording it."""

import difflib
import reprlib
from collections.abc import Iterable


class SevensError(ValueError):
    """Bad input. The message names the cause and the fix, so it needs no traceback."""


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def brief(value: object) -> str:
    """A value as a message quotes it: short, with control characters escaped."""
    return _brief.repr(value)


def suggest(wrong: object, valid: Iterable[str]) -> str:
    """A sentence that names the nearest valid name and, if they are few, all of them."""
    names = list(valid)
    nearest = difflib.get_close_matches(str(wrong)[:80].lower(), names, n=1, cutoff=0.5)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    shown = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return f"{guess}Choose from: {shown}."
