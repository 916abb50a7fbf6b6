"""One server and one browser for all tests of a module, since starting them takes longer than most tests."""

import sqlite3
from contextlib import closing

OPEN_SETTINGS = {"stranger_rate": "0.005", "signup_mode": "open", "visitors_may_watch": "on", "require_approval": "on"}


class SharedSite:
    def __init__(self, site, chromium):
        self.site, self.chromium = site, chromium
        self.server = site.serve(workers=2)
        self.admin = self.server.sign_up_first_admin()

    def open_page(self, path, client=None, *, init_script="", **options):
        page = self.chromium.open_page(self.server, client=client, **options)
        page.add_init_script(init_script or ";")
        page.goto(path)
        return page

    def close_pages(self):
        for browser in self.chromium.browsers.values():
            for context in browser.contexts:
                context.close()

    def connect(self):
        return closing(sqlite3.connect(self.site.data_directory / "facesite.sqlite3", timeout=60, autocommit=True))

    def query_value(self, statement, *parameters):
        with self.connect() as database:
            return database.execute(statement, parameters).fetchone()[0]

    def count_rows(self, table):
        return self.query_value(f"SELECT count(*) FROM {table}")

    def save_settings(self, **changes):
        """A None value unticks its checkbox."""
        fields = {name: value for name, value in (OPEN_SETTINGS | changes).items() if value}
        self.admin.submit("/manage/settings/", fields)

    def add_person(self, name):
        """Adds a public person, and returns the path of their page."""
        response = self.admin.submit("/manage/people/add/", {"name": name, "visibility": "public"})
        return response.url.path.removesuffix("upload/")

    def add_member(self):
        """Returns a signed-in client, and the id of its person."""
        client = self.server.sign_up("Ada", f"member{self.query_value('SELECT max(id) FROM auth_user')}")
        return client, self.query_value("SELECT max(id) FROM gallery_person")
