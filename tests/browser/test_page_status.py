"""The live page, the guided capture and the training page say what is really happening."""

import itertools
import re
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.chromium import PHONE_VIEWPORT, WIDE_VIEWPORT, find_accessibility_violations
from tests.support.faces import encode_jpeg, render_jpeg_clip, render_scene
from tests.support.galleries import get_portrait, render_photo, write_people
from tests.support.processes import SiteEnvironment, wait_until

pytestmark = pytest.mark.slow

PEOPLE = {"Maximiliana Wolfeschlegelsteinhausen": 0, "Christopher Montgomery": 1, "Zoë O'Brien-李": 2}
STALL_TIMEOUT_MS = 10_000  # far below the socket's own timeout of 30 s
TWO_CAMERAS = ["--use-fake-device-for-media-stream=device-count=2", "--use-fake-ui-for-media-stream"]
FREEZE_VIDEO = """(video) => {
  const canvas = document.createElement("canvas");
  canvas.getContext("2d").fillRect(0, 0, 9, 9);
  video.srcObject = canvas.captureStream();
}"""
FAIL_NEXT_CAMERA_REQUEST = """() => {
  navigator.mediaDevices.getUserMedia = async () => {
    delete navigator.mediaDevices.getUserMedia;
    throw new DOMException("", "NotReadableError");
  };
}"""
GET_CAMERA_LABEL = "(video) => video.srcObject?.getVideoTracks()[0].label"
MEASURE_OVERLAY = """() => {
  const measure = (element) => element.getBoundingClientRect().toJSON();
  const faces = [...document.querySelectorAll(".face")];
  return {
    picture: measure(document.getElementById("overlay")),
    badge: measure(document.querySelector(".stream-status")),
    boxes: faces.map(measure),
    labels: faces.map((face) => face.querySelector(".face-label"))
      .map((label) => (label.checkVisibility({ visibilityProperty: true }) ? measure(label) : null)),
  };
}"""


@pytest.fixture(scope="module", autouse=True)
def enrolled_people(module_site):
    module_site.site.run("import_people", write_people(module_site.site.directory / "people", PEOPLE), "--public")


def open_camera_page(shared_site, path="/live/", client=None, **options):
    return shared_site.open_page(path, client, **{"camera": render_jpeg_clip([get_portrait(2)], 20), **options})


def expect_badge(page, text, **options):
    expect(page.locator(".stream-status")).to_have_text(text, use_inner_text=True, **options)


def choose_photo(page, content):
    page.locator("[type=file]").set_input_files({"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": content})


@contextmanager
def suspend_server(server):
    processes = server.get_process_tree()
    try:
        for process in processes:
            process.suspend()
        yield
    finally:
        for process in processes:
            process.resume()


def is_overlapping(first, second):
    return all(
        first[low] < second[high] and second[low] < first[high] for low, high in (("left", "right"), ("top", "bottom"))
    )


def check_label_layout(page):
    layout = page.evaluate(MEASURE_OVERLAY)
    picture, labels = layout["picture"], layout["labels"]
    assert None not in labels
    assert not any(is_overlapping(*pair) for pair in itertools.combinations([*labels, layout["badge"]], 2))
    for label, own_box in zip(labels, layout["boxes"], strict=True):
        assert [box for box in layout["boxes"] if box is not own_box and is_overlapping(label, box)] == []
        assert own_box["left"] < label["left"] + label["width"] / 2 < own_box["right"]
        assert all(picture[side] <= label[side] for side in ("left", "top"))
        assert all(picture[side] >= label[side] for side in ("right", "bottom"))


def test_badge_reports_a_stalled_server(shared_site):
    page = open_camera_page(shared_site)
    expect_badge(page, "Live")
    with suspend_server(shared_site.server):
        expect_badge(page, "Waiting for the server…", timeout=STALL_TIMEOUT_MS)
        expect(page.locator(".face")).to_have_count(0)
    expect_badge(page, "Live")


def test_badge_reports_a_stalled_camera(shared_site):
    page = open_camera_page(shared_site)
    expect_badge(page, "Live")
    page.locator("video").evaluate(FREEZE_VIDEO)
    expect_badge(page, "Waiting for the camera…", timeout=STALL_TIMEOUT_MS)
    expect(page.locator("#announcement")).to_have_text("The camera has stopped sending pictures.")


def test_paused_video_is_reported_and_can_be_resumed(shared_site):
    page = open_camera_page(shared_site)
    expect_badge(page, "Live")
    page.locator("video").evaluate("(video) => video.pause()")
    expect(page.locator("#announcement")).to_have_text("The video is paused.", timeout=STALL_TIMEOUT_MS)
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Resume").click()
    expect_badge(page, "Live")


@pytest.mark.parametrize("vertical_shift", [0, -100, -150])
def test_labels_of_three_people_are_separate(shared_site, vertical_shift):
    frame = encode_jpeg(render_scene(*map(get_portrait, PEOPLE.values()), scale=1.7, shift=(0, vertical_shift)))
    page = open_camera_page(shared_site, camera=[frame] * 10, viewport=PHONE_VIEWPORT, reduced_motion="reduce")
    expect(page.locator(".face.known")).to_have_count(3)
    check_label_layout(page)
    shared_site.save_settings(learn_strangers="on")  # which widens the badge
    expect(page.locator("#learning-notice")).to_be_visible()
    check_label_layout(page)

    page.set_viewport_size(WIDE_VIEWPORT)
    choose_photo(page, frame)
    expect(page.locator("#announcement")).to_contain_text("In this photo")
    check_label_layout(page)
    page.set_viewport_size(PHONE_VIEWPORT)
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))")
    check_label_layout(page)


def test_crowd_on_a_phone_keeps_the_labels_of_named_faces(shared_site):
    rows = [range(3, 9), [9, 10, 2, 1, 11, 12], range(13, 19)]
    crowd = np.vstack(
        [render_scene(*(get_portrait(face, 0) for face in row), size=(1200, 220), scale=1.8) for row in rows]
    )
    page = shared_site.open_page("/live/", viewport=PHONE_VIEWPORT)
    choose_photo(page, encode_jpeg(crowd))
    expect(page.locator(".face.known")).to_have_count(2)
    expect(page.locator(".face.known .face-label:visible")).to_have_count(2)
    layout = page.evaluate(MEASURE_OVERLAY)
    assert len(layout["boxes"]) == 18
    assert not any(is_overlapping(*pair) for pair in itertools.combinations(filter(None, layout["labels"]), 2))


def test_stages_show_the_face_in_a_photo(shared_site):
    page = open_camera_page(shared_site)
    page.get_by_role("switch", name="How it sees you").check()
    choose_photo(page, render_photo(1))
    expect(page.locator("#announcement")).to_contain_text("In this photo: \u2068Christopher")
    expect(page.locator("#stages")).to_have_class(re.compile("has-face"))

    def get_reconstruction():
        return page.locator("#reconstruction").evaluate("(canvas) => canvas.toDataURL()")

    def get_placeholder():
        return page.locator(".face-image").first.evaluate("(element) => getComputedStyle(element, '::after').content")

    assert get_placeholder() == "none"
    initial_reconstruction = get_reconstruction()
    page.get_by_role("slider", name="Eigenfaces").press("Home")
    wait_until(lambda: get_reconstruction() != initial_reconstruction)
    choose_photo(page, encode_jpeg(render_scene()))
    wait_until(lambda: get_placeholder() == '"No face"')


@pytest.mark.parametrize("path", ["/", "/live/"])
def test_open_page_withdraws_its_promise_when_learning_starts(shared_site, path):
    page = shared_site.open_page(path)
    expect(page.get_by_text("Nothing is stored")).to_be_visible()
    shared_site.save_settings(learn_strangers="on")
    expect(page.get_by_text("Nothing is stored")).to_be_hidden(timeout=STALL_TIMEOUT_MS)


def test_camera_does_not_start_under_an_outdated_storage_notice(shared_site):
    page = open_camera_page(shared_site, init_script="setInterval = () => 0")  # no poll comes first
    expect_badge(page, "Live")
    page.get_by_role("button", name="Stop camera").click()
    shared_site.save_settings(learn_strangers="on")
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    page.get_by_role("button", name="Start camera").click()
    expect(page.locator("#learning-notice")).to_be_visible()
    assert (page.locator("#camera-toggle").inner_text(), sockets) == ("Start camera", [])
    page.get_by_role("button", name="Start camera").click()
    expect_badge(page, "Live")


def test_training_page_shows_no_rate_from_a_few_photos(shared_site):
    shared_site.site.run("retrain")
    figures = shared_site.open_page("/manage/training/", shared_site.admin).locator(".figures")
    assert "%" not in figures.inner_text()
    expect(figures).to_contain_text(re.compile(r"\d of 6 photos"))


def test_try_again_opens_the_chosen_camera(shared_site):
    page = shared_site.open_page("/live/", flags=TWO_CAMERAS, permissions=["camera"])
    expect_badge(page, "Live")
    page.evaluate(FAIL_NEXT_CAMERA_REQUEST)
    page.get_by_label("Which camera").select_option(label="fake_device_1")
    page.get_by_role("button", name="Try again").click()
    assert wait_until(lambda: page.locator("video").evaluate(GET_CAMERA_LABEL)) == "fake_device_1"


def test_photo_request_times_out(shared_site):
    page = shared_site.open_page("/live/")
    page.clock.install()
    page.route("**/live/photo/", lambda route: None)  # never answered
    with page.expect_request("**/live/photo/"):
        choose_photo(page, render_photo(1))
    page.clock.fast_forward(30_000)
    expect(page.get_by_role("alert")).to_contain_text("did not answer in time", timeout=STALL_TIMEOUT_MS)


@pytest.mark.parametrize(
    "missing_feature",
    ["HTMLVideoElement.prototype.requestVideoFrameCallback", "window.OffscreenCanvas", "window.Worker"],
)
def test_unsupported_browser_gets_a_message(shared_site, missing_feature):
    for path in ("/live/", "/enrol/"):
        page = open_camera_page(shared_site, path, shared_site.admin, init_script=f"delete {missing_feature}")
        expect(page.get_by_role("alert").first).to_contain_text("This browser cannot run", timeout=STALL_TIMEOUT_MS)
    shared_site.chromium.errors.clear()  # without Worker, the module throws


@pytest.mark.parametrize("activation", ["mouse", "touch or keyboard"])
def test_double_click_on_start_capture_starts_it(shared_site, activation):
    page = open_camera_page(shared_site, "/enrol/", shared_site.admin, camera=[encode_jpeg(render_scene())] * 10)
    expect(page.locator("#prompt")).to_have_text("Fit your face in the outline")
    button = page.get_by_role("button", name="Start capture")
    if activation == "mouse":
        button.dblclick()
    else:
        button.evaluate("(button) => { button.click(); button.click(); }")
    assert page.locator("#prompt").inner_text() == "Look straight at the camera"
    page.wait_for_timeout(700)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#prompt")).to_have_text("Fit your face in the outline")


def test_capture_refuses_an_account_that_signed_in_after_the_page_opened(shared_site):
    page = open_camera_page(shared_site, "/enrol/", shared_site.admin)
    other_session = shared_site.add_member()[0].cookies["sessionid"]
    page.context.add_cookies([{"name": "sessionid", "value": other_session, "url": shared_site.server.url}])
    page.get_by_role("button", name="Start capture").click()
    expect(page.locator("#capture-trouble")).to_contain_text("opened for another account")


@pytest.mark.timeout(900)
def test_first_start_delays_capture_until_kernels_are_compiled(shared_site, tmp_path):
    with SiteEnvironment(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "kernels")) as site:
        server = site.serve()
        camera = render_jpeg_clip([get_portrait(3, number) for number in range(5)])
        page = shared_site.chromium.open_page(server, client=server.sign_up_first_admin(), camera=camera)
        page.goto("/enrol/")
        expect(page.locator("#prompt")).to_have_text("Waiting for the site to start")
        expect(page.get_by_role("button", name="Start capture")).to_be_disabled()
        page.get_by_role("button", name="Start capture").click(timeout=600_000)
        compiled_kernels = set((tmp_path / "kernels").rglob("*.nbc"))
        expect(page.get_by_role("heading", name="You are enrolled")).to_be_visible()
        assert set((tmp_path / "kernels").rglob("*.nbc")) == compiled_kernels
