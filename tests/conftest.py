import pytest

from proofcheck.pytest_items import shared_session


@pytest.fixture(scope="session")
def session(pytestconfig):
    """The checker that the proof files use too, so that the library is proved once."""
    return shared_session(pytestconfig)
