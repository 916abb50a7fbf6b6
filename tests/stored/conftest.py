import shutil

import pytest

from tests.deployment.conftest import postgres  # noqa: F401 (a fixture)
from tests.stored.recordings import extract_recording


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    return extract_recording(tmp_path_factory.mktemp("recording"))


@pytest.fixture
def recorded_site(site, recording):
    """The recorded database in a data directory, not yet migrated."""
    site.data_directory.mkdir()
    shutil.copy(recording.database, site.data_directory)
    return site
