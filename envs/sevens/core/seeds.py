"""Seeds as people give them."""

import hashlib
from typing import Any

from sevens.engine.streams import BITS
from sevens.validation import whole_number


def seed_bits(seed: Any) -> int:
    """A seed of any size as 63 bits."""
    number = whole_number("seed", seed, 0, 2**256)
    if number <= BITS:
        return number
    return int.from_bytes(hashlib.sha256(str(number).encode()).digest()[:8]) & BITS


def is_seed_list(seed: Any) -> bool:
    return isinstance(seed, list | tuple | range) or getattr(seed, "ndim", 0) > 0
