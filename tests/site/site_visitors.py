"""A plain web server, and a student at a site in Chromium or in Firefox."""

import json
import shutil
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

PATIENCE_SECONDS = 300
SUB_PATH = "/~lecturer/bandit course/"
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
# Each line that has a sign in the margin, as far as the editor has drawn it.
_SIGNS = """Object.fromEntries([...document.querySelectorAll('.sign')].map(sign => {
    const top = sign.parentElement.getBoundingClientRect().top;
    const isLevel = e => e.offsetHeight && Math.abs(e.getBoundingClientRect().top - top) < 2;
    const numbers = [...document.querySelectorAll('.cm-lineNumbers .cm-gutterElement')];
    return [numbers.find(isLevel).textContent, sign.textContent];
}))"""


class _Handler(SimpleHTTPRequestHandler):
    """It knows only the commonest types, and serves the folder under a sub-path."""

    def translate_path(self, path):
        path = unquote(urlsplit(path).path)
        found = self.server.folder / path.removeprefix(SUB_PATH)
        is_served = path.startswith(SUB_PATH) and not found.name.endswith(self.server.withheld)
        self.server.asked.append(found if is_served else None)
        return str(found) if is_served else ""

    def guess_type(self, path):
        return _TYPES.get(Path(path).suffix, "application/octet-stream")

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """`asked` has each file that was asked for. Those that end in one of `withheld` are missing."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.asked, server.withheld = folder, [], ()
        server.address = f"http://127.0.0.1:{server.server_port}{SUB_PATH.replace(' ', '%20')}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def program_of(browser):
    return next(filter(None, map(shutil.which, PROGRAMS[browser])), None)


@contextmanager
def student_in(browser, folder):
    """In a new profile. Downloads go to the `folder`."""
    if browser == "chromium":
        from playwright.sync_api import sync_playwright

        with sync_playwright() as driver:
            program = driver.chromium.launch(executable_path=program_of(browser))
            yield InChromium(program.new_context(viewport={"width": 1366, "height": 900}), folder)
        return
    from marionette_driver.marionette import Marionette

    downloads = {"folderList": 2, "dir": str(folder), "alwaysOpenPanel": False}
    driver = Marionette(
        bin=program_of(browser),
        app="fxdesktop",
        headless=True,
        port=0,
        gecko_log=str(folder),
        workspace=str(folder),
        prefs={f"browser.download.{name}": value for name, value in downloads.items()},
    )
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.set_window_rect(width=1366, height=1000)
        yield InFirefox(driver, folder)
    finally:
        driver.quit(in_app=False, clean=True)
        driver.cleanup()


def until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return found


class _Student:
    def all(self, selector, what="each.textContent"):
        return self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(each => {what})"
        )

    def text(self, selector):
        return " ".join(" ".join(self.all(selector)).split())

    def wait_for(self, selector):
        until(lambda: self.all(selector), selector)
        return self

    def checked(self):
        """Waits until all has been said of the text as it is now, and gives the summary."""
        self.wait_for("#typeset[aria-busy=false], #checker-banner")
        assert not (trouble := self.text("#checker-banner")), trouble
        return self.text("#state")

    def statuses(self):
        return dict(self.all("#results button", "[each.dataset.name, each.dataset.status]"))

    def signs(self):
        return {int(line): sign for line, sign in self.value(_SIGNS).items()}

    def open_file(self, path):
        """In place of the text, whatever that is."""
        self.upload(path)
        until(lambda: self.all("dialog[open]") or not self.all("#file", "each.value")[0], "a file")
        if self.all("dialog[open]"):
            self.click("#yes")
        until(lambda: not self.all("#file", "each.value")[0], "the file to be read")

    def open_text(self, text):
        """The cursor is left at its end."""
        (path := self.folder / "opened.txt").write_bytes(text.encode())
        self.open_file(path)
        self.value("document.querySelector('.cm-content').focus()")
        self.press("Control+End")

    def download(self, button="#download"):
        before = set(self.folder.glob("*.md"))
        self._download(button)
        new = lambda: [e for e in set(self.folder.glob("*.md")) - before if e.stat().st_size]  # noqa: E731
        return until(new, "a download")[0]

    def editor_text(self):
        return self.download().read_text(encoding="utf-8")

    def press(self, *keys):
        for key in keys:
            self._press(key)


class InChromium(_Student):
    """`complaints` has each error of a script, and `requests` each address that was asked for."""

    def __init__(self, context, folder):
        self.context, self.folder, self.complaints, self.requests = context, folder, [], []
        context.on("request", lambda sent: self.requests.append(sent.url))
        context.on("weberror", lambda error: self.complaints.append(error.error))
        self.new_tab()

    def new_tab(self):
        self.switch_to(self.context.new_page())

    def switch_to(self, page):
        self.tab = page
        self.value, self.go_to, self.reload = page.evaluate, page.goto, page.reload
        self.click, self.close_tab, self.go_back = page.click, page.close, page.go_back
        self.type, self._press = page.keyboard.type, page.keyboard.press
        self.upload = partial(page.set_input_files, "#file")

    def _download(self, button):
        with self.tab.expect_download() as download:
            self.click(button)
        number = len(list(self.folder.iterdir()))
        download.value.save_as(self.folder / f"{number}-{download.value.suggested_filename}")


class InFirefox(_Student):
    complaints = requests = ()

    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder
        self.go_to, self.reload, self.close_tab = driver.navigate, driver.refresh, driver.close
        self.go_back = driver.go_back
        self.tab = driver.current_window_handle

    def new_tab(self):
        self.switch_to(self.driver.open(type="tab", focus=True)["handle"])

    def switch_to(self, handle):
        self.tab = handle
        self.driver.switch_to_window(handle)

    def value(self, script):
        return self.driver.execute_script(f"return {script}", sandbox=None)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def type(self, text):
        self.driver.actions.sequence("key", "keys").send_keys(text).perform()

    def _press(self, chord):
        from marionette_driver.keys import Keys

        names = (
            e.upper().replace("ARROW", "").replace("BACKS", "BACK_S") for e in chord.split("+")
        )
        keys = [getattr(Keys, name, name.lower()) for name in names]
        actions = self.driver.actions.sequence("key", "keys")
        for key in keys:
            actions.key_down(key)
        for key in reversed(keys):
            actions.key_up(key)
        actions.perform()

    def upload(self, path):
        self.driver.find_element("css selector", "#file").send_keys(str(path))

    def _download(self, button):
        self.click(button)
