"""Ctrl-C and termination: noted for later, or made sure of."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_RETRY_SECONDS = 0.01


@contextlib.contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int], None]) -> Iterator[None]:
    """The first of these signals goes to `handler`. A second one acts as usual."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in numbers if on_main_thread}

    def restore() -> None:
        for number, earlier in usual.items():
            signal.signal(number, earlier or signal.SIG_DFL)

    def handle(number: int, frame: object) -> None:
        restore()
        handler(number)

    for number in usual:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()


@contextlib.contextmanager
def noting_signals() -> Iterator[list[int]]:
    """Yield a list to which Ctrl-C or SIGTERM is added, so that the work under way can finish."""
    received: list[int] = []
    with _handling((signal.SIGINT, signal.SIGTERM), received.append):
        yield received


def exiting_on_termination() -> contextlib.AbstractContextManager[None]:
    """Let `finally` blocks run after SIGTERM, or when the terminal closes."""
    numbers = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    return _handling(fatal, lambda number: sys.exit(128 + number))


@contextlib.contextmanager
def repeating_lost_interrupts() -> Iterator[None]:
    """Python drops an exception inside a finaliser or a C callback, and h5py and LLVM run many."""
    usual = sys.unraisablehook

    def repeat(lost: Any) -> None:
        error, earlier = lost.exc_value, signal.getsignal(signal.SIGINT)

        def raise_again(number: int, frame: object) -> None:
            signal.signal(signal.SIGINT, earlier)
            raise error

        on_main_thread = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt | SystemExit) and on_main_thread:
            signal.signal(signal.SIGINT, raise_again)
            threading.Timer(_RETRY_SECONDS, _thread.interrupt_main).start()
        else:
            usual(lost)

    sys.unraisablehook = repeat
    try:
        yield
    finally:
        sys.unraisablehook = usual
