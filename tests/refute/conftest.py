import pytest

from proofcheck.solver import Solver


@pytest.fixture(scope="session")
def solver():
    running = Solver()
    yield running
    running.close()
