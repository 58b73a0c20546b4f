"""The error that bad input raises, and help with wording it."""

import difflib
import reprlib
from collections.abc import Iterable


class SevensError(ValueError):
    """Bad input. The message names the cause and the fix, so it needs no traceback."""


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print an integer of thousands of digits.
        return super().repr_int(x, level) if x.bit_length() < 1000 else "<a huge number>"


_brief = _Brief()
_brief.maxstring = _brief.maxother = 80


def brief(value: object) -> str:
    """A value as a message quotes it: short, with control characters escaped."""
    return _brief.repr(value)


def suggest(wrong: object, valid: Iterable[str], most: int = 20) -> str:
    """A sentence that names the nearest valid name and, if they are few, all of them."""
    names, text = list(valid), wrong if isinstance(wrong, str) else brief(wrong)
    nearest = difflib.get_close_matches(text[:80].lower(), names, n=1, cutoff=0.5)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    shown = ", ".join(names[:most]) + (f", ..., {names[-1]}" if len(names) > most else "")
    return f"{guess}Choose from: {shown}."
