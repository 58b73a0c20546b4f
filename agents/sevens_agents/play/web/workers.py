"""Work that may be slow, or never end, kept off the event loop."""

import asyncio
import concurrent.futures
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from sevens_agents.runtime.output import plain

Result = TypeVar("Result")


async def in_thread(work: Callable[[], Result], seconds: float | None = None) -> Result:
    """On a thread of its own: stuck agents would fill a pool, and keep the server from exiting."""
    future: concurrent.futures.Future[Result] = concurrent.futures.Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            except SystemExit:
                future.set_exception(RuntimeError("it called sys.exit"))

    threading.Thread(target=run, daemon=True).start()
    async with asyncio.timeout(seconds):
        return await asyncio.wrap_future(future)


def report(what: str, error: Exception) -> None:
    """To the terminal alone: an error's text can name hidden cards, and paths."""
    cause = "it took too long" if isinstance(error, TimeoutError) else error
    print(plain(f"note: {what}: {cause}"), file=sys.stderr, flush=True)
