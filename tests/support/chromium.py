"""The Chromium on PATH, with a fake camera, for tests and benchmarks."""

import contextlib

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import PASSWORD, find_program

WIDE_VIEWPORT, PHONE_VIEWPORT = {"width": 1280, "height": 800}, {"width": 375, "height": 740}

expect.set_options(timeout=30_000)


class Chromium(contextlib.ExitStack):
    def __init__(self, directory):
        super().__init__()
        self.directory = directory
        self.errors = []
        self.browsers = {}
        self.executable = find_program("chromium", "chromium-browser", "google-chrome")
        self.playwright = self.enter_context(sync_playwright())

    def open_page(self, server, *, camera=None, flags=(), client=None, **options):
        """A page with cookies of its own, or those of `client`. `camera` is a list of JPEG frames, played in a loop.

        Other options go to Playwright's `new_context`.
        """
        key = (tuple(camera or ()), tuple(flags))
        if key not in self.browsers:
            self.browsers[key] = self.launch(camera, flags)
        context = self.browsers[key].new_context(**{"base_url": server.url, "viewport": WIDE_VIEWPORT, **options})
        if client:
            context.add_cookies([{"name": k, "value": v, "url": server.url} for k, v in client.cookies.items()])
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self.note_policy_breach)
        return page

    def launch(self, camera, flags):
        arguments = ["--disable-gpu", "--disable-quic", *flags]
        if camera:
            clip = self.directory / f"camera{len(self.browsers)}.mjpeg"
            clip.write_bytes(b"".join(camera))
            arguments += [
                "--use-fake-device-for-media-stream",
                "--use-fake-ui-for-media-stream",
                f"--use-file-for-fake-video-capture={clip}",
            ]
        browser = self.playwright.chromium.launch(executable_path=self.executable, args=arguments)
        self.callback(browser.close)
        return browser

    def note_policy_breach(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


def sign_up(page, name, username, *, visibility="public", link="/signup/"):
    """Fills in the sign-up page, which leads on to /enrol/."""
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.locator(f"[name=visibility][value={visibility}]").check()
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url("**/enrol/")


def find_accessibility_violations(page):
    """axe-core's serious and critical findings on the page as it stands."""
    findings = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    return [
        f"{finding['id']}: {node['html'][:200]} {node['failureSummary']}"
        for finding in findings
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]
