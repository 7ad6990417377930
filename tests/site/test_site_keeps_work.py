"""A student's work is never lost in the browser."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from site_course import proofcheck
from site_visitors import InChromium, until

pytestmark = pytest.mark.browser
# As version 0.1.0 left it in the browser: steps 2.3 and 3.1 of Exp3, set with gaps and finished.
STORED = (Path(__file__).parent / "stored" / "finished-work.json").read_text(encoding="utf-8")


def bring_work_over(student):
    student.click("#version-banner button")
    until(lambda: "since you began" not in student.text("#version-banner"), "the new version")
    return student.checked()


def test_work_is_kept_and_is_replaced_only_after_asking(typist, course, tmp_path):
    blank = typist.editor_text()
    typist.click("#results button")
    typist.type("my_work")
    typist.reload()
    saved = typist.download()
    assert "= my_work " in saved.read_text(encoding="utf-8")
    typist.click("#reset")
    typist.press("Enter")
    assert "my_work" in typist.editor_text()
    typist.upload(course / "model.md")
    typist.wait_for("dialog[open]").press("Escape")
    assert "my_work" in typist.editor_text()
    typist.click("#reset")
    typist.click("#yes")
    assert typist.editor_text() == blank
    (tmp_path / "hw.pdf").write_bytes(b"%PDF\xff\xfe\0")
    typist.open_file(tmp_path / "hw.pdf")
    assert "not UTF-8 text" in typist.text("#file-banner")
    typist.open_file(saved)
    assert typist.download().read_bytes() == saved.read_bytes()


def test_a_file_from_windows_or_with_pasted_debris_is_opened(typist):
    typist.open_text("\ufeff# From a PDF: \ufffd\r\n\r\nη\r\n")
    assert typist.download().read_bytes() == "# From a PDF: \ufffd\n\nη\n".encode()


def test_lines_that_are_dictated_change_nothing_else(typist):
    if not isinstance(typist, InChromium):
        pytest.skip("only Chromium's driver can insert text without keys")
    text = "".join(f"line {number}\n\n" for number in range(200))
    typist.open_text(text)
    typist.tab.keyboard.insert_text("one\ntwo")
    assert typist.download().read_text(encoding="utf-8") == text + "one\ntwo"


def test_a_dropped_file_is_opened(typist):
    typist.value("""(() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["dropped"], "hw.md"));
        const drop = Object.assign(new Event("drop", { cancelable: true }), { dataTransfer });
        document.querySelector(".cm-content").dispatchEvent(drop);
    })()""")
    until(lambda: typist.text(".cm-content") == "dropped", "the file's text alone")


def test_unfinished_work_is_kept_across_a_rebuilt_site(typist, server, revised):
    typist.type("my_work")
    server.folder, server.withheld = revised / "site", ()
    typist.go_to(f"{server.address}?afresh")
    assert typist.text(".so-far") == "changed since you began"
    typist.click("a[href='exercise-hw.html']")
    typist.reload()
    assert "a new version" in typist.text("#version-banner")
    assert "my_work" in typist.editor_text()
    bring_work_over(typist)
    assert "“mixture_is_reward” has changed in the new version" in typist.text("#version-banner")
    moved = typist.editor_text()
    assert "= my_work " in moved and "exercise prove unbiased" in moved
    typist.reload()
    assert not typist.all("#version-banner")


def test_finished_work_that_an_earlier_release_stored_survives_a_changed_exercise(
    student, server, revised
):
    server.folder = revised / "site"
    student.go_to(server.address)
    key = f"proofcheck work {urlsplit(server.address).path}exercise-hw"
    student.value(f"localStorage.setItem({json.dumps(key)}, {json.dumps(STORED)})")
    student.go_to(f"{server.address}exercise-hw.html")
    assert student.checked().startswith("✗ 3 of 5 complete")
    handed = student.download()
    assert handed.read_text(encoding="utf-8") == json.loads(STORED)["text"]
    graded = proofcheck(revised, "grade", "--against", "hw.md", handed, "--json", codes=(3,))
    marks = json.loads(graded)["submissions"][0]["results"]
    assert student.statuses() == {mark["name"]: mark["verdict"] for mark in marks}

    assert bring_work_over(student) == "? 3 of 5 complete, 2 open"
    assert not student.all("#version-banner")

    # The same text as a file is known by its seal.
    student.open_file(handed)
    assert student.checked().startswith("✗ 3 of 5 complete")
    assert bring_work_over(student) == "? 3 of 5 complete, 2 open"


def test_work_on_a_page_that_is_gone_can_be_downloaded_from_the_front_page(typist, server, revised):
    typist.type("stays")
    typist.go_to(f"{server.address}exercise-marked.html")
    typist.wait_for(".cm-focused").type("my_work")
    work = typist.editor_text()
    server.folder = revised / "site"
    typist.go_to(f"{server.address}?afresh")
    assert typist.all("#left-work li", "each.firstChild.textContent") == ["marked.md"]
    assert typist.download("#left-work button").read_text(encoding="utf-8") == work


def test_undo_brings_back_all_of_a_text_that_another_tab_changed(typist, server):
    typist.type("first")
    first, mine = typist.tab, typist.editor_text()
    typist.new_tab()
    second = typist.tab
    typist.go_to(f"{server.address}exercise-hw.html")
    typist.wait_for(".cm-focused")
    for typed in ("_a", "_b", "_c"):
        typist.switch_to(second)
        typist.type(typed)
        theirs = typist.editor_text()
        typist.switch_to(first)
        until(lambda theirs=theirs: typist.editor_text() == theirs, "the other tab's text")
    assert "Undo brings yours back" in typist.text("#saving-banner")
    typist.value("document.querySelector('.cm-content').focus()")
    typist.press("Control+z")
    assert typist.editor_text() == mine
    typist.switch_to(second)
    typist.wait_for("#saving-banner")
    assert typist.editor_text() == mine
    typist.click("#saving-banner button")
    assert typist.editor_text() == theirs
    typist.close_tab()
    typist.switch_to(first)


def test_two_tabs_never_overwrite_each_other_silently(typist, server):
    first = typist.tab
    typist.new_tab()
    typist.go_to(f"{server.address}exercise-hw.html")
    typist.wait_for(".cm-focused").type("second" + "_and_more" * 30)
    second = typist.tab
    typist.switch_to(first)
    until(lambda: typist.text(".cm-content").count("_and_more") == 30, "the other tab's text")
    assert "changed in another tab" in typist.text("#saving-banner")

    # A tab is not told of its own writes, so this is like a change that it slept through.
    key = typist.value("Object.keys(localStorage).find(key => key.includes('work'))")
    typist.value(f"localStorage[{key!r}] = localStorage[{key!r}].replace('= second', '= unseen')")
    typist.click("#results button")
    typist.type("first")
    assert "a different version" in typist.text("#saving-banner")
    assert "unseen" in typist.value(f"localStorage[{key!r}]")
    typist.click("#saving-banner button")
    assert "first" in typist.value(f"localStorage[{key!r}]")
    typist.switch_to(second)
    typist.close_tab()
    typist.switch_to(first)


def test_work_is_saved_again_after_the_storage_was_cleared(typist):
    typist.type("my_")
    typist.value("localStorage.clear()")
    typist.type("work")
    assert not typist.all("#saving-banner")
    typist.reload()
    assert "my_work" in typist.editor_text()


def test_a_student_is_told_if_work_cannot_be_kept(typist):
    typist.value("void (Storage.prototype.setItem = () => { throw new Error('full'); })")
    typist.type("x")
    assert "Download it before you leave" in typist.text("#saving-banner")
