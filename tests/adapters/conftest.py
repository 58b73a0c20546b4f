import secrets

import pytest


@pytest.fixture(autouse=True, scope="package")
def ray_token():
    """A throw-away token for the Rays that tests start, which would save one under the home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(16))
        yield
