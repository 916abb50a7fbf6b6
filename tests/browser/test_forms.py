"""A form does what the user saw, once: in Chromium, against two web processes."""

from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.galleries import render_photo
from tests.support.processes import PASSWORD, read_directory_bytes
from tests.support.user_actions import upload_photos

pytestmark = pytest.mark.slow

CLICK_TWICE = "(button) => { setTimeout(() => button.click()); setTimeout(() => button.click(), 200); }"


def submit_concurrently(shared_site, page, button_name):
    """The database is locked meanwhile, so both requests are in flight together and the first is aborted."""
    button = page.get_by_role("button", name=button_name).first
    methods = []
    page.on("request", lambda request: methods.append(request.method))
    with page.expect_event("load"), shared_site.connect() as database:
        database.execute("BEGIN IMMEDIATE")
        button.evaluate(CLICK_TWICE)
        page.wait_for_timeout(700)
    status = page.evaluate("performance.getEntriesByType('navigation')[0].responseStatus")
    assert (methods.count("POST"), status) == (2, 200)


def submit_sequentially(shared_site, page, button_name):
    """The second click comes when the first request is complete and has set its cookies, before the page changes."""

    def complete_without_navigation(route):
        if route.request.method != "POST":
            return route.fallback()
        route.fetch(max_redirects=0)
        return route.fulfill(status=204)

    page.route("**/*", complete_without_navigation)
    with page.expect_response(lambda response: response.status == 204):
        page.get_by_role("button", name=button_name).first.evaluate("(button) => button.click()")
    page.unroute("**/*")
    assert click_button(page, button_name).status == 200


def click_button(page, name):
    with page.expect_navigation() as navigation:
        page.get_by_role("button", name=name).first.click()
    return navigation.value


def expect_text(page, text):
    expect(page.locator("main")).to_contain_text(text)


@pytest.mark.parametrize(("submit_twice", "username"), [(submit_concurrently, "ann"), (submit_sequentially, "bea")])
def test_double_click_on_create_account_ends_signed_in(shared_site, submit_twice, username):
    page = shared_site.open_page("/signup/")
    for label, value in {"Your name": "Ann", "Username": username, "Password": PASSWORD}.items():
        page.get_by_label(label).fill(value)
    page.get_by_label("Signed-in members").check()
    page.get_by_label("I agree").check()
    submit_twice(shared_site, page, "Create account")
    assert page.url.endswith("/enrol/")
    page.goto("/me/")
    expect_text(page, f"Signed in as {username}")


def test_double_click_on_add_person_adds_one(shared_site):
    page = shared_site.open_page("/manage/people/add/", shared_site.admin)
    page.get_by_role("textbox", name="Name").fill("Twice")
    submit_concurrently(shared_site, page, "Add, then upload photos")
    assert shared_site.query_value("SELECT count(*) FROM gallery_person WHERE name = 'Twice'") == 1


def test_double_click_on_erase_reports_success(shared_site):
    page = shared_site.open_page(shared_site.add_person("Eve") + "erase/", shared_site.admin)
    submit_sequentially(shared_site, page, "Erase for good")
    expect_text(page, "Erased.")


def test_double_click_on_erase_me_reports_success(shared_site):
    page = shared_site.open_page("/me/erase/", shared_site.add_member()[0])
    submit_sequentially(shared_site, page, "Erase for good")
    expect_text(page, "have been erased")


def test_double_click_on_merge_reports_success(shared_site):
    shared_site.add_person("Aaron")
    page = shared_site.open_page(shared_site.add_person("Aron") + "merge/", shared_site.admin)
    page.get_by_role("radio", name="Aaron").check()
    submit_sequentially(shared_site, page, "Merge")
    expect_text(page, "Merged into Aaron")


@pytest.mark.parametrize(
    ("path", "create_button", "remove_button", "table"),
    [
        ("/manage/keys/", "Make key", "Revoke", "api_apikey"),
        ("/manage/invitations/", "Make a link", "Withdraw", "facesite_invitation"),
    ],
)
def test_secret_is_created_once_displayed_once_and_removed_once(shared_site, path, create_button, remove_button, table):
    page = shared_site.open_page(path, shared_site.admin)
    for submit, expected_count in ((click_button, 1), (partial(submit_concurrently, shared_site), 2)):
        for label_input in page.get_by_label("What is it for?").all():
            label_input.fill("Hall")
        submit(page, create_button)
        secret = page.locator("#secret, #link").inner_text().strip("/").rpartition("/")[2]
        assert secret.encode() not in read_directory_bytes(shared_site.site.data_directory)
        page.reload()
        assert shared_site.count_rows(table) == expected_count
        assert secret not in page.content()
    submit_sequentially(shared_site, page, remove_button)
    expect_text(page, "no longer works")
    assert shared_site.count_rows(table) == 1


def test_second_click_of_a_double_click_does_not_press_a_button(shared_site):
    """It may land on the next page, where the following row's button has moved under the pointer."""
    shared_site.admin.submit("/manage/keys/", {"label": "Kept"})
    page = shared_site.open_page("/manage/keys/", shared_site.admin)
    page.get_by_role("button", name="Revoke Kept").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(500)
    assert shared_site.query_value("SELECT count(*) FROM api_apikey WHERE label = 'Kept'") == 1
    click_button(page, "Revoke Kept")


def test_reload_after_upload_does_not_send_it_again(shared_site):
    page = shared_site.open_page("/me/upload/", shared_site.add_member()[0])
    contents = {"face.jpg": render_photo(3), "notes.jpg": b"a shopping list"}
    files = [{"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in contents.items()]
    page.get_by_label("Choose photos").set_input_files(files)
    click_button(page, "Add photos")
    expect_text(page, "notes.jpg")
    assert page.reload().request.method == "GET"


def test_stale_person_page_keeps_a_name_hidden(shared_site):
    path = shared_site.add_person("Mary")
    page = shared_site.open_page(path, shared_site.admin)
    shared_site.admin.submit(path, {"name": "Mary", "visibility": "private"})
    page.get_by_role("textbox", name="Name").fill("Marie")
    click_button(page, "Save")
    assert shared_site.query_value("SELECT visibility FROM gallery_person WHERE name = 'Marie'") == "private"
    expect_text(page, "keeps its newer value")


def test_stale_own_page_keeps_a_name_hidden(shared_site):
    client, person_id = shared_site.add_member()
    page = shared_site.open_page("/me/", client)
    client.submit("/me/", {"name": "Ada", "visibility": "private"})
    click_button(page, "Save")
    assert shared_site.query_value("SELECT visibility FROM gallery_person WHERE id = ?", person_id) == "private"


def test_stale_settings_page_keeps_later_restrictions(shared_site):
    shared_site.save_settings(learn_strangers="on")
    page = shared_site.open_page("/manage/settings/", shared_site.admin)
    shared_site.save_settings(signup_mode="invitation", visitors_may_watch=None)
    page.get_by_label("Strangers given a name").select_option(label="About 1 photo in 500")
    click_button(page, "Save settings")
    expect(page.get_by_label("Strangers given a name")).to_have_value("0.002")
    expect(page.get_by_label("By invitation only")).to_be_checked()
    for label in ("Learn returning strangers", "Visitors may use the live page"):
        assert not page.get_by_label(label).is_checked()


def test_locked_name_is_not_reported_as_saved(shared_site):
    client, person_id = shared_site.add_member()
    page = shared_site.open_page("/me/", client)
    shared_site.admin.submit("/manage/review/decide/", {"person": person_id, "verdict": "approve", "revision": 10**9})
    page.get_by_label("Your name").fill("Somebody Else")
    click_button(page, "Save")
    assert "Saved." not in page.locator("main").inner_text()
    expect_text(page, "Your change to “Your name” was not saved. An admin approved this name")


def test_sign_in_after_expired_post_returns_to_the_page(shared_site):
    page = shared_site.open_page("/manage/training/", shared_site.server.sign_in("grace"))
    page.route("**/status/", lambda route: route.abort())  # its polling would notice the expiry first
    page.context.clear_cookies(name="sessionid")
    click_button(page, "Retrain now")
    page.get_by_label("Username").fill("grace")
    page.get_by_label("Password").fill(PASSWORD)
    click_button(page, "Sign in")
    assert page.url.endswith("/manage/training/")


def test_deleting_photos_needs_confirmation(shared_site):
    client, person_id = shared_site.add_member()
    upload_photos(client, 4)
    initial_count = shared_site.count_rows("gallery_photo")
    pages = [
        shared_site.open_page("/me/", client),
        shared_site.open_page(f"/manage/people/{person_id}/", shared_site.admin),
    ]
    for deleted_count, page in enumerate(pages):
        page.get_by_role("checkbox", name=f"Photo {deleted_count + 1}").check()
        click_button(page, "Delete ticked photos")
        assert shared_site.count_rows("gallery_photo") == initial_count - deleted_count
        submit_sequentially(shared_site, page, "Delete for good")
        expect_text(page, "Deleted 1 photo.")
    assert shared_site.count_rows("gallery_photo") == initial_count - 2


def test_new_reset_link_invalidates_the_older_one(shared_site):
    person_path = f"/manage/people/{shared_site.add_member()[1]}/"
    page, links = shared_site.open_page(person_path, shared_site.admin), []
    for _ in range(2):
        page.goto(person_path)
        click_button(page, "Make a password reset link")
        links.append(page.locator("#link").inner_text())
    page.reload()
    assert "no longer works" in shared_site.open_page(links[0]).locator("h1").inner_text()
    expect_text(shared_site.open_page(links[1]), "New password")
    assert page.url.endswith(person_path)
