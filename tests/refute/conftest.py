import pytest

from proofcheck.kernel.solver import Solver


@pytest.fixture(scope="session")
def solver():
    running = Solver()
    yield running
    running.close()
