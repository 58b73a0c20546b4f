import importlib.util

import pytest

if not all(map(importlib.util.find_spec, ("fastapi", "httpx", "playwright"))):
    collect_ignore_glob = ["test_*.py"]  # the environment of the heavy tests lacks them

RIVALS = [f"--agent={name.lower()}=web.rivals:{name}" for name in ("First", "Failing", "Gated")]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for all tests that change nothing about it."""
    from web.serving import ROOMY, Server

    with Server(tmp_path_factory.mktemp("server"), *ROOMY, *RIVALS) as running:
        yield running
