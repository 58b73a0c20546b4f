"""Threads that help with a call if they are free, and are never waited for if they are not.

A `ThreadPoolExecutor` hands over more slowly, and cannot give the same rows to the same thread.
"""

import functools
import os
import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any

Arguments = tuple[Any, ...]
Call = Callable[..., None]


class _Offer:
    """A call that a helper may make. Whoever takes the lock first decides whether it does."""

    __slots__ = ("afterwards", "arguments", "error", "function", "lock")

    def __init__(self, function: Call, arguments: Arguments, afterwards: Call) -> None:
        self.function, self.arguments, self.lock = function, arguments, threading.Lock()
        self.afterwards = functools.partial(afterwards, arguments[0])
        self.error: BaseException | None = None

    def take_up(self) -> None:
        if self.lock.acquire(blocking=False):
            try:
                self.function(*self.arguments)
            except BaseException as error:
                self.error = error
            finally:
                self.lock.release()
        self.afterwards()

    def withdraw(self) -> None:
        """Wait for a helper that has begun, and keep any other from beginning."""
        self.lock.acquire()
        self.arguments = ()


_inboxes: list[SimpleQueue[_Offer]] = []  # one for each helper
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_inboxes.clear)  # a child inherits no threads


def _serve(inbox: SimpleQueue[_Offer]) -> None:
    while True:
        inbox.get().take_up()


def call_with_helpers(
    function: Call, own: Arguments, for_helpers: Sequence[Arguments], afterwards: Call
) -> None:
    """Call `function(*own)`, and meanwhile offer the nth of the other calls to the nth helper.

    In time or not, each helper then calls `afterwards` with its first argument, on its own time.
    """
    while len(_inboxes) < len(for_helpers):
        inbox: SimpleQueue[_Offer] = SimpleQueue()
        threading.Thread(target=_serve, args=[inbox], name="sevens", daemon=True).start()
        _inboxes.append(inbox)
    offers = [_Offer(function, arguments, afterwards) for arguments in for_helpers]
    try:
        for inbox, offer in zip(_inboxes, offers, strict=False):
            inbox.put(offer)
        function(*own)
    finally:
        for offer in offers:
            offer.withdraw()
    for offer in offers:
        if offer.error:
            raise offer.error
