"""Every page, first on an empty site and then on a full one."""

from tests.support.galleries import write_people
from tests.support.user_actions import retrain_from_page, upload_photos

VISITOR_PAGES = ("/", "/login/", "/signup/", "/live/", "/join/used/", "/reset/MQ/used/", "/nothing/")
OWN_PAGES = ("/me/", "/me/upload/", "/me/password/", "/me/erase/", "/enrol/")
LISTS = ("people", "review", "training", "strangers", "invitations", "keys", "audit")
CLUB = ["Zoë O'Brien-李", "<img onerror=alert(1)>", "Maximiliana Wolfeschlegelsteinhausenbergerdorff", "مريم"]


def visit_all_pages(site, server, open_page):
    """Yields a label and a page at each stop. `open_page` takes a signed-in client, or None."""
    visitor = open_page(None)

    def visit(page, stage, *paths):
        for path in paths:
            page.goto(path)
            yield f"{stage} {path}", page

    def press(page, path, button):
        page.goto(path)
        for box in page.locator("main [type=checkbox]").all()[:2]:
            box.check()
        with page.expect_navigation():
            page.get_by_role("button", name=button).first.click()
        return f"pressed {button}", page

    yield from visit(visitor, "visitor", *VISITOR_PAGES, server.setup_link)
    visitor.goto("/signup/")
    with visitor.expect_navigation():
        visitor.evaluate("document.querySelector('main form').submit()")
    yield "errors /signup/", visitor

    client = server.sign_up_first_admin()
    admin = open_page(client)
    yield from visit(admin, "empty", *OWN_PAGES, *(f"/manage/{name}/" for name in (*LISTS, "settings", "people/1")))

    upload_photos(client, 0)
    members = {f"Member {face}": face for face in range(5, 11)}
    site.run(
        "import_people", write_people(site.directory / "club", dict(zip(CLUB, range(1, 5), strict=True)) | members)
    )
    for name, face in (("Newcomer", 11), ("Lookalike", 1)):
        upload_photos(server.sign_up(name, name.lower()), face)
    site.run("api_key", "Hall camera")
    retrain_from_page(site, client)

    yield press(admin, "/manage/invitations/", "Make a link")
    yield press(admin, "/manage/people/1/", "Make a password reset link")
    yield press(admin, "/manage/people/1/", "Move ticked photos")
    yield press(admin, "/manage/people/1/", "Delete ticked photos")
    yield press(admin, "/manage/review/", "Reject ticked")
    yield from visit(admin, "full", "/me/", *(f"/manage/{name}/" for name in LISTS))
    about_people = ("add", "1", "3", "3/merge", "3/erase", "3/upload")
    yield from visit(admin, "full", *(f"/manage/people/{path}/" for path in about_people))
    admin.goto("/manage/training/")
    yield from visit(admin, "full", admin.locator("a[href*='/versions/']").first.get_attribute("href"))

    client.submit("/me/erase/")
    yield from visit(admin, "erased", "/me/consent/")
