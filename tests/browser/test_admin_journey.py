"""An admin sets up a club, and a member looks after their own page. Each page on the way is checked by axe-core."""

import re
import zipfile

from playwright.sync_api import expect

from tests.support.chromium import PHONE_VIEWPORT, find_accessibility_violations, sign_up
from tests.support.galleries import render_photo
from tests.support.processes import read_directory_bytes
from tests.support.user_actions import wait_for_name

NAME = "Zoë <img onerror=alert(1)> O'Brien-李"


class Walk:
    def __init__(self, page):
        self.page = page

    def follow(self, name, role="link"):
        self.page.get_by_role(role, name=name).first.click()

    def press(self, name):
        self.follow(name, "button")

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def checks(self, heading):
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(heading)
        assert find_accessibility_violations(self.page) == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it scrolls sideways"

    def uploads(self, *photos):
        files = [{"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": data} for n, data in enumerate(photos)]
        self.page.locator("input[type=file]").set_input_files(files)
        self.page.locator("main").get_by_role("button", name=re.compile("^(Upload|Add)")).click()


def test_a_club_from_setup_to_erasure(site, server, chromium):
    admin = Walk(chromium.open_page(server, permissions=["clipboard-read", "clipboard-write"]))
    sign_up(admin.page, "Grace", "grace", link=server.setup_link)
    admin.follow("Manage")
    admin.follow("Invitations")
    admin.press("Make a link")
    admin.checks("Invitations")
    admin.press("Copy")
    admin.sees("Copied")

    member = Walk(chromium.open_page(server, viewport=PHONE_VIEWPORT, color_scheme="dark"))
    sign_up(member.page, NAME, "zoe", link=admin.page.evaluate("navigator.clipboard.readText()"))
    member.follow("My page")
    member.follow("Upload photos")
    member.uploads(*(render_photo(0, number) for number in range(5)))
    member.sees("Added 5 photos")
    member.sees("Waiting for approval")
    member.checks(NAME)

    admin.follow("Review")
    admin.checks("Review")
    admin.page.get_by_role("checkbox", name=NAME).check()
    admin.press("Approve ticked")
    admin.sees("Nothing to review")
    wait_for_name(server, 0, NAME)

    # Ben is added from photos, and one of hers slips in.
    admin.follow("People")
    admin.follow("Add a person")
    admin.page.get_by_role("textbox", name="Name").fill("Ben")
    admin.press("Add, then upload photos")
    admin.uploads(render_photo(0, 6))
    admin.sees("0.jpg: Looks like someone else")
    admin.follow("Done")
    admin.page.get_by_role("checkbox", name="Photo 1").check()
    admin.press("Move ticked photos")
    admin.page.get_by_role("searchbox").fill("zoe")
    admin.page.get_by_role("searchbox").press("Enter")
    expect(admin.page.get_by_role("radio")).to_have_count(1)
    admin.page.get_by_role("radio").check()
    admin.press("Move")
    admin.sees("Moved 1 photo")
    admin.checks(NAME)

    admin.follow("Settings")
    admin.page.get_by_label("Strangers given a name").select_option(label="About 1 photo in 500")
    admin.press("Save settings")
    admin.follow("Training")
    admin.press(re.compile("^Retrain"))
    admin.sees(re.compile(r"Version \d"))

    member.page.reload()
    member.page.get_by_role("checkbox", name="Photo 2").check()
    member.press("Delete ticked photos")
    member.checks("Delete 1 photo?")
    member.press("Delete for good")
    member.sees("Deleted 1 photo")
    with member.page.expect_download() as download:
        member.follow("Download my data")
    with zipfile.ZipFile(download.value.path()) as archive:
        pictures = [archive.read(name) for name in archive.namelist() if name.endswith(".jpg")]
    assert len(pictures) == 5
    member.follow("Erase me")
    member.press("Erase for good")
    member.sees("have been erased")

    left = read_directory_bytes(site.data_directory)
    assert not any(trace in left for trace in (b"O'Brien", b"o'brien", *(each[2000:2032] for each in pictures)))
    wait_for_name(server, 0, None)
    admin.follow("Audit log")
    admin.sees("Approved #2")
    assert "Traceback" not in server.output
