import os
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.test import Client

from gallery.models import Origin, Visibility
from gallery.people import create_person
from recognition.runtime import get_runtime
from tests.support.processes import PASSWORD, SiteEnvironment
from tests.support.socket_client import CameraClient
from tests.support.socket_server import SocketServer


def pytest_addoption(parser):
    parser.addoption("--record-golden", action="store_true", help="write the expected outputs in tests/golden/")


@pytest.fixture(autouse=True)
def fresh_runtime():
    """Each test's database starts its revisions again, so the previous gallery cache would seem current."""
    get_runtime.cache_clear()


@pytest.fixture
def research_directory():
    """The folder of research data that is not part of the project."""
    if not os.environ.get("FACESITE_TEST_SHARED"):
        pytest.skip("FACESITE_TEST_SHARED is not set")
    return Path(os.environ["FACESITE_TEST_SHARED"])


@pytest.fixture
def make_member(db):
    """Makes an account and its person, and returns the person."""

    def make(name="Ada", visibility=Visibility.PUBLIC, approved=True, admin=False):
        user = User.objects.create_user(f"user{User.objects.count()}", password=PASSWORD, is_staff=admin)
        return create_person(
            name, origin=Origin.SELF, visibility=visibility, approved=approved, user=user, consent_text="I agree."
        )

    return make


@pytest.fixture
def create_client_for():
    """A test client that is signed in as the given person."""

    def sign_in(person):
        client = Client()
        client.force_login(person.user)
        return client

    return sign_in


@pytest.fixture
def member(make_member):
    return make_member("Ada")


@pytest.fixture
def admin(make_member):
    return make_member("Grace", visibility=Visibility.PRIVATE, admin=True)


@pytest.fixture
def member_client(create_client_for, member):
    return create_client_for(member)


@pytest.fixture
def admin_client(create_client_for, admin):
    return create_client_for(admin)


@pytest.fixture
def site(tmp_path):
    """A data folder to run real commands and servers on. Whatever was started is stopped afterwards."""
    with SiteEnvironment(tmp_path / "site") as site:
        yield site


@pytest.fixture
def server(site):
    """`facesite serve`, running on the `site` fixture."""
    return site.serve()


@pytest.fixture(scope="session")
def socket_server():
    with SocketServer() as server:
        yield server


@pytest.fixture
def open_camera(socket_server, transactional_db, caplog):
    """Opens a socket, as a visitor or with a test client's session. An error in the server fails the test."""
    cameras = []

    def open_camera(client=None, path="live", **options):
        headers = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"} if client else None
        cameras.append(CameraClient(f"ws://{socket_server.host}/ws/{path}/", headers, **options).__enter__())
        return cameras[-1]

    yield open_camera
    for camera in cameras:
        camera.socket.close()
    socket_server.reset_state()
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []
