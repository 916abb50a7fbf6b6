"""The main job: sign up, enrol by webcam, retrain through the worker, and be named live."""

import re

from playwright.sync_api import expect

from tests.support.chromium import PHONE_VIEWPORT, find_accessibility_violations, sign_up
from tests.support.faces import encode_jpeg, get_jitter, load_orl_people, render_jpeg_clip, render_scene

NAME = "Zoë <img onerror=alert(1)> O'Brien-李"


def test_enrol_retrain_and_be_named(site, server, chromium):
    member, stranger, *_ = load_orl_people().values()
    admin = server.sign_up_first_admin()

    page = chromium.open_page(server, camera=render_jpeg_clip(member[:5]), viewport=PHONE_VIEWPORT)
    sign_up(page, NAME, "zoe")
    expect(page.locator("#prompt")).to_have_text("Fit your face in the outline")
    assert find_accessibility_violations(page) == []
    # By keyboard: the one button keeps the focus from start to finish.
    page.get_by_role("button", name="Start capture").press("Enter")
    expect(page.get_by_role("progressbar")).not_to_have_attribute("aria-valuenow", "0")
    # Her photos differ in pose, so the first turn may be over before its prompt is drawn.
    expect(page.locator("#prompt")).to_contain_text(re.compile("left|right"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="You are enrolled")).to_be_focused()
    expect(page.get_by_text("once an admin has approved you")).to_be_visible()
    assert page.locator("#saved-photos img").count() >= 5
    assert page.evaluate("document.querySelector('video').srcObject") is None
    assert find_accessibility_violations(page) == []

    page.get_by_role("link", name="See yourself live").click()
    expect(page.locator(".face-name")).to_have_text(NAME)
    page.goto("/me/")

    # A visitor's camera shows other photos of her, beside someone who never enrolled.
    both = [encode_jpeg(render_scene(member[5 + i // 10], stranger[i // 10], **get_jitter(i))) for i in range(50)]
    live = chromium.open_page(server, camera=both)
    sockets = []
    live.on("websocket", lambda socket: sockets.append(socket))
    live.goto("/live/")
    expect(live.locator("#announcement")).to_have_text("In view: 2 unknown faces.")

    managing = chromium.open_page(server, camera=both, client=admin)
    managing.goto("/manage/review/")
    managing.get_by_role("checkbox", name=re.compile("Zoë")).check()
    managing.get_by_role("button", name=re.compile("^Approve")).first.click()
    managing.goto("/manage/training/")
    managing.get_by_role("button", name=re.compile("^Retrain")).click()
    # The approval starts a retraining too, so the version may be the first or the second.
    expect(managing.locator("#status .notice")).to_contain_text(re.compile(r"Version \d is active"), timeout=60_000)
    managing.context.close()

    expect(live.locator(".face.known .face-name")).to_have_text(NAME)
    expect(live.locator(".face.known .face-certainty")).to_have_text(re.compile(r"\d\d%"))
    expect(live.locator(".face:not(.known) .face-name")).to_have_text("Unknown")
    expect(live.locator("#announcement")).to_contain_text("and one unknown face")
    # She stands on the camera's left, which a mirror shows on the right.
    assert live.locator(".face.known").bounding_box()["x"] > live.locator(".face:not(.known)").bounding_box()["x"]

    site.run("erase", NAME, "--yes")
    expect(live.locator("#announcement")).to_have_text("In view: 2 unknown faces.")
    assert len(sockets) == 1
    assert "Traceback" not in server.output
