import pytest


@pytest.fixture(scope="session")
def plugins(build):
    return build / "tests/plugins"


@pytest.fixture(scope="session")
def toy(plugins):
    """Arguments that select the misbehaving plugin's primitive."""
    return ["toy", "--plugin", plugins / "misbehaving.so"]
