import shutil
from functools import cache
from itertools import count

import pytest
from browser_tabs import ChromiumTab, FirefoxTab
from report_samples import SAMPLES

from proofcheck.report.material import gather
from proofcheck.report.writing import report_text
from proofcheck.syntax.documents import parse_document, read_document


@pytest.fixture(scope="session")
def material(session):
    """The material of a sample or a shipped proof, found once. Only `small` is audited."""

    @cache
    def gathered(name):
        document = parse_document(SAMPLES[name], f"{name}.md") if name in SAMPLES else None
        return gather(document or read_document(name), session, audit=name == "small")

    return gathered


@pytest.fixture(scope="session")
def written(material):
    @cache
    def text(name, kind, **choices):
        return report_text(material(name), kind, **choices)

    return text


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        pytest.skip("chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file, and fails the test on any error or any other request."""
    complaints, contexts = [], []

    def opened(markup, width=1280, **settings):
        path = tmp_path / f"report{len(contexts)}.html"
        path.write_text(markup, encoding="utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 720}, **settings))
        page = contexts[-1].new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", complaints.append)
        own = (path.as_uri(), "data:")
        page.on("request", lambda sent: sent.url.startswith(own) or complaints.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
    if program is None:
        pytest.skip("firefox is not on PATH")
    marionette = pytest.importorskip("marionette_driver.marionette")
    folder = str(tmp_path_factory.mktemp("firefox"))
    driver = marionette.Marionette(
        bin=program, app="fxdesktop", headless=True, port=0, gecko_log=folder, workspace=folder
    )
    driver.start_session()
    yield driver
    driver.quit(in_app=False, clean=True)
    driver.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, tmp_path):
    """Opens markup in each of the two browsers, in a window of 4:3."""
    if request.param == "chromium":
        visit = request.getfixturevalue("visit")
        return lambda markup: ChromiumTab(visit(markup, 1024))
    driver, numbers = request.getfixturevalue("firefox"), count()

    def opened(markup):
        path = tmp_path / f"report{next(numbers)}.html"
        path.write_text(markup, encoding="utf-8")
        return FirefoxTab(driver, path)

    return opened
