"""A visitor's time on the live page, and each way that their camera can fail."""

import re

from playwright.sync_api import expect

from tests.support.chromium import find_accessibility_violations
from tests.support.faces import encode_jpeg, load_astronaut, load_orl_people, render_jpeg_clip
from tests.support.processes import wait_until

REFUSE_CAMERA = "navigator.mediaDevices.getUserMedia = async () => { throw new DOMException('', '%s') }"
SETTINGS = {"stranger_rate": "0.005", "signup_mode": "automatic"}


def only_the_face_changes(page):
    read = "['normalised', 'reconstruction'].map((id) => document.getElementById(id).toDataURL())"
    face, rebuilt = page.evaluate(read)
    page.wait_for_timeout(200)
    later_face, later_rebuilt = page.evaluate(read)
    return face != later_face and rebuilt == later_rebuilt


def upload(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Try a photo").click()
    chooser.value.set_files({"name": name, "mimeType": "image/jpeg", "buffer": content})


def test_a_visitor_watches_looks_inside_and_tries_a_photo(site, server, chromium):
    admin = server.sign_up_first_admin()
    camera = render_jpeg_clip(next(iter(load_orl_people().values()))[:1], 44)
    page = chromium.open_page(server, camera=camera)
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.goto("/")
    page.locator("main a[href='/live/']").first.click()
    expect(page.locator("#announcement")).to_have_text("In view: one unknown face.")
    expect(page.get_by_text("Nothing is stored.")).to_be_visible()
    expect(page.locator(".meter")).to_have_text(re.compile(r"\d+ frames/s\d+ ms delay"))

    page.get_by_role("switch", name="How it sees you").press("Space")
    expect(page.locator("#stages")).to_have_class(re.compile("has-face"))
    expect(page.locator(".landmark:visible")).to_have_count(5)
    page.get_by_role("slider", name="Eigenfaces").press("Home")
    expect(page.locator("#eigenface-count")).to_have_text("0 eigenfaces")
    # With no eigenfaces, the reconstruction is the mean face however the head moves.
    wait_until(lambda: only_the_face_changes(page))
    assert find_accessibility_violations(page) == []

    server.stop()
    expect(page.locator("#announcement")).to_contain_text("Reconnecting")
    expect(page.locator(".face")).to_have_count(0)
    site.serve(port=server.url.rpartition(":")[2])
    expect(page.locator("#stages")).to_have_class(re.compile("has-face"))

    upload(page, "astronaut.jpg", encode_jpeg(load_astronaut()))
    expect(page.locator("#announcement")).to_have_text("In this photo: one unknown face.")
    assert page.evaluate("document.querySelector('video').srcObject") is None
    upload(page, "notes.jpg", b"a shopping list")
    expect(page.get_by_role("alert")).to_contain_text("not a photo")
    page.get_by_role("button", name="Use the camera").click()
    expect(page.locator("#announcement")).to_have_text("In view: one unknown face.")

    admin.submit("/manage/settings/", SETTINGS | {"visitors_may_watch": "on", "learn_strangers": "on"})
    expect(page.get_by_text("This site keeps faces it does not know.")).to_be_visible()
    expect(page.get_by_text("Nothing is stored.")).to_be_hidden()
    admin.submit("/manage/settings/", SETTINGS)
    expect(page.get_by_role("alert")).to_contain_text("Sign in to go on")

    failures = {
        REFUSE_CAMERA % "NotAllowedError": "permission was denied",
        REFUSE_CAMERA % "NotFoundError": "No camera",
        REFUSE_CAMERA % "NotReadableError": "camera is busy",
        "Object.defineProperty(window, 'isSecureContext', {value: false})": "plain http",
    }
    for failure, words in failures.items():
        page.evaluate(f"() => {{ {failure} }}")
        page.get_by_role("button", name="Start camera").click()
        expect(page.get_by_role("alert")).to_contain_text(words)
    assert find_accessibility_violations(page) == []
    assert hosts == {server.url.split("/")[2]}

    two_cameras = ["--use-fake-device-for-media-stream=device-count=2", "--use-fake-ui-for-media-stream"]
    page = chromium.open_page(server, flags=two_cameras, client=admin, permissions=["camera"])
    page.goto("/live/")
    page.get_by_label("Which camera").select_option(label="fake_device_1")
    expect(page.locator("#announcement")).to_have_text("Nobody in view.")
    page.goto("/enrol/")
    expect(page.get_by_label("Which camera").locator(":checked")).to_have_text("fake_device_1")
