import pytest

from tests.support.services import PostgreSQL, Redis


@pytest.fixture(scope="package")
def postgres():
    server = PostgreSQL()
    server.start()
    yield server
    server.remove()


@pytest.fixture
def redis(tmp_path):
    server = Redis(tmp_path)
    server.start()
    yield server
    server.stop()
