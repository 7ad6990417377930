"""The page and the slides in a real browser. `visit` fails on any error or network request."""

import re

import pytest

SCROLLING = """() => [document.documentElement, ...document.querySelectorAll(
    '.display, .formula, .left, .pseudocode')]
    .filter(each => each.scrollWidth > each.clientWidth + 1)
    .map(each => each.textContent.slice(0, 60))"""
OPEN_FOLDS = "document.querySelectorAll('details').forEach(each => { each.open = true })"


def deck(visit, markup):
    page = visit(markup)
    page.wait_for_selector("[data-fitted]")
    return page


def advance_to(page, selector):
    for _ in range(50):
        if page.locator(f".current {selector}").count():
            return
        page.keyboard.press("PageDown")
    pytest.fail(f"the clicker never reaches {selector}")


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1280, "light")])
def test_the_page_fits_and_is_typeset(visit, written, width, scheme):
    markup = written("exp3", "page")
    assert len(markup.encode()) < 3_000_000
    page = visit(markup, width, color_scheme=scheme)
    page.evaluate(OPEN_FOLDS)
    page.evaluate("document.fonts.ready")
    assert page.evaluate(SCROLLING) == []
    assert not re.search(r"[\\$]|[_^]\{", page.inner_text("main"))
    assert page.locator("merror").count() == 0
    assert page.evaluate("document.fonts.check('1em \"Report Math\"')")
    red = page.evaluate("getComputedStyle(document.body).backgroundColor").split(",")[0]
    assert (int(red.removeprefix("rgb(")) < 128) == (scheme == "dark")


def test_the_map_stepper_and_slider_respond_to_the_keyboard(visit, written):
    page = visit(written("exp3", "page"))
    page.locator(".node", has_text="3.2").focus()
    assert page.locator(".map .lit").count() == 2
    page.keyboard.press("Enter")
    assert "One round of the potential" in page.inner_text(":target h2")

    first = page.inner_text(".round:visible")
    page.get_by_role("button", name="Next").press("Enter")
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".stepper output") == "Round 3 of 6"
    assert page.inner_text(".round:visible") != first

    bound = page.locator(".legend output").first
    least = float(bound.inner_text())
    page.locator(".slider input").press("End")
    assert float(bound.inner_text()) > 1.5 * least


def test_the_page_reads_without_scripts(visit, written):
    page = visit(written("exp3", "page"), java_script_enabled=False)
    assert page.locator(".unscripted table").is_visible()
    assert page.locator("button:visible, input:visible").count() == 0
    assert page.locator(".row:visible").count() == page.locator(".result .row").count() > 30


def test_slides_read_without_scripts_and_print_a_page_each(visit, written):
    markup = written("nested", "slides")
    assert visit(markup, java_script_enabled=False).locator(".row:visible").count() == 21
    page = deck(visit, markup)
    printed = re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))
    assert len(printed) == page.locator(".slide").count() > 4


def test_a_handout_has_no_controls_and_no_answer(visit, written):
    page = visit(written("exp3", "page"))
    page.emulate_media(media="print")
    assert page.locator(":is(button, input, summary, .contents):visible").count() == 0
    assert page.locator(".unscripted table").is_visible()
    page = visit(written("puzzle", "page"))
    assert "refuted" not in page.inner_text("body")
    page.get_by_text("Show the error").click()
    assert "Counterexample" in page.inner_text("body")


def test_a_chain_is_revealed_a_link_at_a_time(visit, written):
    page = deck(visit, written("small", "slides", steps=("1.2", "2.1")))
    advance_to(page, ".row")
    shown = []
    for key in ("ArrowRight", "PageDown", "PageUp", " "):
        shown.append(page.locator(".row:visible").count())
        page.keyboard.press(key)
    assert shown == [0, 1, 2, 1]
    page.keyboard.press("ArrowRight")
    assert "A use" in page.inner_text(".current h2")


def test_a_clicker_moves_the_stepper(visit, written):
    page = deck(visit, written("counting", "slides"))
    advance_to(page, ".stepper")
    page.keyboard.press("PageDown")
    assert page.inner_text(".stepper output") == "Round 2 of 3"


def test_notes_stay_off_the_projector_until_asked_for(visit, written):
    page = deck(visit, written("small", "slides", notes=True))
    advance_to(page, ".notes")
    assert "SECRET" not in page.inner_text(".current")
    page.keyboard.press("n")
    assert page.inner_text(".current .notes").count("SECRET") == 3


@pytest.mark.parametrize("kind", ["page", "slides"])
def test_an_authors_text_stays_text(visit, written, kind):
    page = visit(written("hostile", kind))
    assert page.locator("script").count() == 1
    assert page.locator("img, [onerror]").count() == 0
    targets = page.evaluate(
        "[...document.querySelectorAll('[href]')].map(e => e.getAttribute('href'))"
    )
    assert all(each.startswith(("#", "https://example.invalid/", "data:,")) for each in targets)
    text = page.text_content("main")
    for words in ("<script>alert(2)</script>", r"$\input{maths}$", "<script>alert(11)</script>"):
        assert words in text
