import gc

import pytest

from proofcheck.pytest_items import shared_session


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """Use several cores if pytest-xdist is installed, and nothing else is asked for."""
    options = config.option
    is_worker = hasattr(config, "workerinput")
    if getattr(options, "numprocesses", 0) is None and not is_worker:
        options.numprocesses, options.maxprocesses = "auto", options.maxprocesses or 4
        options.dist = "loadscope" if options.dist == "no" else options.dist
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever opens a page gets the mark, so that a plain `pytest` needs no browser."""
    for item in items:
        if {"browser", "firefox", "tab"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.browser)


def pytest_sessionfinish():
    """At its end pytest collects garbage several times, and xdist interrupts a worker so slow."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that what the tests write is not recorded in the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def session(pytestconfig):
    """The checker that the proof files use too, so that the library is proved once."""
    return shared_session(pytestconfig)
