"""What the pages say about doubted photos and about two records of one face. Each test uses faces of its own."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.chromium import PHONE_VIEWPORT, find_accessibility_violations
from tests.support.faces import render_jpeg_clip
from tests.support.galleries import get_portrait, render_photo, write_people
from tests.support.user_actions import upload_photos, wait_for_name

pytestmark = pytest.mark.slow


def import_person(shared_site, name, face, *options):
    directory = write_people(shared_site.site.directory / name, {name: face}, range(6, 10))
    shared_site.site.run("import_people", directory, *options)


def assert_page_shows(page, text):
    expect(page.locator("main")).to_contain_text(text)
    assert find_accessibility_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def get_review_case(page, name):
    page.goto("/manage/review/")
    return page.locator(".case").filter(has=page.get_by_role("checkbox", name=name))


def merge_into(page, name):
    page.get_by_role("link", name="merge them").first.click()
    page.get_by_role("radio", name=re.compile(f"{name} Looks alike")).check()
    page.get_by_role("button", name="Merge").click()


def test_upload_lists_doubted_photo_and_own_page_marks_it(shared_site):
    page = shared_site.open_page("/me/upload/", shared_site.add_member()[0], viewport=PHONE_VIEWPORT)
    files = {f"{number}.jpg": render_photo(0, number) for number in range(4)} | {"friend.jpg": render_photo(1)}
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in files.items()]
    )
    page.get_by_role("button", name="Add photos").click()
    assert_page_shows(page, "Added 4 photos.")
    expect(page.get_by_role("alert").get_by_role("listitem")).to_have_text(re.compile("^friend.jpg: Does not seem"))
    page.get_by_role("link", name="your page").click()
    assert_page_shows(page, "1 photo is waiting")
    expect(page.locator(".photo .badge")).to_have_text(["Waiting"])


def test_capture_stops_when_person_changes(shared_site):
    client, person_id = shared_site.add_member()
    page = shared_site.open_page("/enrol/", client, camera=render_jpeg_clip([get_portrait(2), get_portrait(4)], 75))
    expect(page.locator("#prompt")).to_have_text("Fit your face in the outline")
    page.get_by_role("button", name="Start capture").click()
    assert_page_shows(page, "seems to have changed")
    expect(page.get_by_role("button", name="Start capture")).to_be_visible()
    assert shared_site.query_value("SELECT count(*) FROM gallery_photo WHERE person_id = ?", person_id) == 0


def test_newcomer_is_told_of_public_record_and_merge_approves_them(shared_site):
    import_person(shared_site, "Established", 5, "--public")
    frames = render_jpeg_clip([get_portrait(5, number) for number in range(5)])
    own_page = shared_site.open_page("/enrol/", shared_site.server.sign_up("Newcomer", "newcomer"), camera=frames)
    expect(own_page.locator("#prompt")).to_have_text("Fit your face in the outline")
    own_page.get_by_role("button", name="Start capture").click()
    expect(own_page.get_by_text("also matches the record of Established")).to_be_visible()
    own_page.goto("/me/")
    assert_page_shows(own_page, "also matches the record of Established")

    page = shared_site.open_page("/manage/review/", shared_site.admin)
    merge_into(page, "Established")
    assert_page_shows(page, "Merged into Established")
    expect(get_review_case(page, "Established")).to_have_count(0)
    wait_for_name(shared_site.server, 5, "Established")


def test_admin_merges_two_accounts_of_one_face(shared_site):
    shared_site.save_settings(require_approval=None)
    for name, visibility in [("First", "public"), ("Second", "members")]:
        upload_photos(shared_site.server.sign_up(name, name.lower(), visibility), 7)
    page = shared_site.open_page("/manage/review/", shared_site.admin, viewport=PHONE_VIEWPORT)
    get_review_case(page, "Second").get_by_role("checkbox").check()
    page.get_by_role("button", name="Approve ticked").click()
    page.goto("/manage/people/?q=second")
    page.get_by_role("link", name="Second").click()
    assert_page_shows(page, "This face also matches First")
    merge_into(page, "First")
    assert_page_shows(page, "Deleted: Second, who signs in as second")
    page.get_by_role("button", name="Merge and delete the account").click()
    assert_page_shows(page, "A merge with another record made it stricter")
    assert shared_site.query_value("SELECT count(*) FROM auth_user WHERE username = 'second'") == 0


def test_erase_me_suspends_imported_record(shared_site):
    import_person(shared_site, "Record", 8, "--public")
    wait_for_name(shared_site.server, 8, "Record")
    client, _ = shared_site.add_member()
    upload_photos(client, 8)
    own_page = shared_site.open_page("/me/erase/", client)
    own_page.get_by_role("button", name="Erase for good").click()
    expect(own_page.locator("main")).to_contain_text("have been erased")

    page = shared_site.open_page("/manage/review/", shared_site.admin)
    assert_page_shows(page, "Looks like someone who has been erased.")
    get_review_case(page, "Record").get_by_role("checkbox").check()
    page.get_by_role("button", name="Reject ticked").click()
    assert_page_shows(page, "Record is erased")
