"""One limit on threads for the games, NumPy and torch."""

import contextlib
import sys
from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from sevens.core import thread_limit


@contextlib.contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """None leaves each library to its own setting. All are as they were afterwards."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(thread_limit(threads))
        if threads:
            stack.enter_context(threadpool_limits(threads, user_api="blas"))
        if threads and "torch" in sys.modules:  # it takes seconds to load, and most agents lack it
            stack.enter_context(torch_threads(threads))
        yield


@contextlib.contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    import torch

    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
