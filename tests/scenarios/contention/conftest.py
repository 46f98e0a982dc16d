import pytest


@pytest.fixture(scope="session")
def here(build):
    return build / "tests/scenarios/contention"


@pytest.fixture
def known(stressprim, here):
    """Simulates one class of known.hpp, and returns its case."""
    def simulate(name, threads=8, *options, exit=0):
        [case] = stressprim.report("contention", "--plugin", here / "known.so", "known", "--impl", name, "--threads",
                                   threads, "--accesses", "200k", *options, exit=exit)["cases"]
        return case
    return simulate
