import shutil
from dataclasses import replace
from functools import cache
from itertools import count

import pytest
from browser_tabs import ChromiumTab, FirefoxTab
from proof_texts import edited
from report_samples import SAMPLES

from proofcheck.audit.hypotheses import _Dropper
from proofcheck.audit.weakening import hypotheses_in
from proofcheck.checking.results import Checked
from proofcheck.program.loading import load
from proofcheck.report.figures.drawing import figure
from proofcheck.report.material import Material, gather
from proofcheck.report.writing import report_text
from proofcheck.syntax.documents import parse_document, read_document
from proofcheck.syntax.printer import show


@pytest.fixture(scope="session")
def drawn_once():
    """As `figure`. The runs behind a figure take seconds, and are the same in each format."""
    found = {}

    def drawn(material, directive, sampled):
        key = (id(material), directive.position, sampled)
        if key not in found:
            # The material is kept too, so that no other gets its id.
            found[key] = figure(material, directive, sampled), material
        return found[key][0]

    return drawn


@pytest.fixture(autouse=True)
def shared_figures(drawn_once, monkeypatch):
    monkeypatch.setattr("proofcheck.report.outline.figure", drawn_once)


@pytest.fixture(scope="session")
def material(session):
    """The material of a sample or a shipped proof, found once. Only `small` is audited."""

    @cache
    def gathered(name):
        document = parse_document(SAMPLES[name], f"{name}.md") if name in SAMPLES else None
        return gather(document or read_document(name), session, audit=name == "small")

    return gathered


@pytest.fixture(scope="session")
def unchecked():
    """The material of a shipped proof with no verdict in it, which is all that a figure needs."""
    return cache(lambda name: Material(Checked(load(read_document(name)), (), ())))


@pytest.fixture(scope="session")
def altered(session):
    """The material of Exp3 with one change to its text."""

    @cache
    def gathered(old, new, runs=True):
        return gather(edited("exp3", (old, new)), session, runs=runs, audit=False)

    return gathered


@pytest.fixture(scope="session")
def without(session):
    """That material with the audit of just one hypothesis: the file's, or that of its `owner`."""
    found = {}

    def audited(material, text, owner=None):
        document = material.document
        if (key := (document.source, text, owner)) not in found:
            hypotheses = {(show(e.statement), e.owner): e for e in hypotheses_in(document)}
            found[key] = _Dropper(document, session).drop(hypotheses[text, owner])
        return replace(material, dropped=(found[key],))

    return audited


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


def watch(page, complaints, own):
    """Notes each error, and each request for anything but the `own` addresses."""

    def note(sent):
        if sent.url.partition("#")[0] not in own and not sent.url.startswith("data:"):
            complaints.append(sent.url)

    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.on("request", note)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file, and fails the test on any error or any other request."""
    complaints, contexts = [], []

    def opened(markup, width=1280, **settings):
        path = tmp_path / f"report{len(contexts)}.html"
        path.write_text(markup, encoding="utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 720}, **settings))
        page = contexts[-1].new_page()
        watch(page, complaints, {path.as_uri()})
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture(scope="session")
def chromium(browser):
    """One window for many tests, since opening one takes longer than most of them do."""
    page, complaints, own = browser.new_page(viewport={"width": 1024, "height": 720}), [], set()
    watch(page, complaints, own)
    yield page, complaints, own
    page.close()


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
    program, numbers = request.getfixturevalue(request.param), count()

    def saved(markup):
        path = tmp_path / f"report{next(numbers)}.html"
        path.write_text(markup, encoding="utf-8")
        return path

    if request.param == "firefox":
        yield lambda markup: FirefoxTab(program, saved(markup))
        return
    page, complaints, own = program

    def opened(markup):
        own.add(address := saved(markup).as_uri())
        page.goto(address)
        return ChromiumTab(page)

    complaints.clear()
    yield opened
    assert complaints == []
