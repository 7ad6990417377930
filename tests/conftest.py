import gc

import pytest

from proofcheck.pytest_items import shared_session


def pytest_addoption(parser):
    parser.addoption(
        "--require-browsers",
        action="store_true",
        help="fail, and do not skip, a test whose browser or driver is missing",
    )


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """Use several cores if pytest-xdist is installed, and nothing else is asked for."""
    options = config.option
    is_worker = hasattr(config, "workerinput")
    if getattr(options, "numprocesses", 0) is None and not is_worker and _gains_by_workers(config):
        options.numprocesses, options.maxprocesses = "auto", options.maxprocesses or 4
        options.dist = "loadscope" if options.dist == "no" else options.dist
    # Or xdist starts with the files that have most tests, and not with the proofs.
    options.loadscopereorder = False
    return (yield)


def _gains_by_workers(config):
    """Unless `--dist` says otherwise, the tests of one file all go to one worker."""
    paths = {config.invocation_params.dir / name.partition("::")[0] for name in config.args}
    is_one_file = len(paths) == 1 and paths.pop().is_file()
    return config.option.dist != "no" or not is_one_file


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever opens a page gets the mark, so that a plain `pytest` needs no browser."""
    for item in items:
        if {"browser", "firefox", "tab"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.browser)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """The fixtures skip if a browser or its driver is missing, which CI must not overlook."""
    try:
        return (yield)
    except pytest.skip.Exception as skip:
        if item.get_closest_marker("browser") and item.config.getoption("--require-browsers"):
            raise pytest.fail.Exception(f"a browser is required: {skip}", pytrace=False) from None
        raise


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
