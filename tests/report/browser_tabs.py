"""The few things that a test does to a page, in Chromium and in Firefox alike."""

import time


class _Tab:
    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).textContent")

    def wait_for(self, condition):
        for _ in range(600):
            if self.value(f"Boolean({condition})"):
                return self
            time.sleep(0.1)
        raise AssertionError(f"the page never has {condition}")

    def fitted(self):
        return self.wait_for("document.querySelector('[data-fitted]')")

    def show_slide_with(self, selector):
        """By its address, so that nothing on it is revealed."""
        slides = "[...document.querySelectorAll('.slide')]"
        number = self.value(f"{slides}.findIndex(each => each.querySelector({selector!r})) + 1")
        self.value(f"location.hash = '{number}'")
        return self.wait_for(f"document.querySelector('.current').querySelector({selector!r})")


class ChromiumTab(_Tab):
    def __init__(self, page):
        self.value, self.press, self.click = page.evaluate, page.keyboard.press, page.click
        self.reload, self.back = page.reload, page.go_back


class FirefoxTab(_Tab):
    KEYS = (("PageDown", "\ue00f"), ("ArrowRight", "\ue014"), ("ArrowLeft", "\ue012"))

    def __init__(self, driver, path):
        self.driver, self.reload, self.back = driver, driver.refresh, driver.go_back
        driver.set_window_rect(width=1024, height=854)
        driver.navigate(path.as_uri())

    def value(self, script):
        return self.driver.execute_script(f"return {script}", sandbox=None)

    def press(self, name):
        key = dict(self.KEYS)[name]
        self.driver.actions.sequence("key", "keys").key_down(key).key_up(key).perform()

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()
