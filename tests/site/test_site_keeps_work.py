"""A student's work is never lost in the browser."""

import shutil
from pathlib import Path

import pytest
from site_course import proofcheck
from site_visitors import InChromium, until

pytestmark = pytest.mark.browser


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


def test_work_is_kept_across_a_rebuilt_site(typist, server, course, tmp_path):
    typist.type("my_work")
    server.folder = Path(shutil.copytree(course / "site", tmp_path / "site"))
    proofcheck(tmp_path, "exercise", "exp3", "2.3", "--level", "links", "-o", "hw.md")
    proofcheck(tmp_path, "site", "hw.md", "-o", "site")
    assert not (server.folder / "proof-exp3.html").exists()
    typist.go_to(f"{server.address}?afresh")
    assert typist.text(".so-far") == "changed since you began"
    typist.click("a[href='exercise-hw.html']")
    typist.reload()
    assert "a new version" in typist.text("#file-banner")
    assert "my_work" in typist.editor_text()
    typist.click("#file-banner button")
    moved = typist.editor_text()
    assert "= my_work " in moved and "total_variance" not in moved
    typist.reload()
    assert not typist.all("#file-banner")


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
