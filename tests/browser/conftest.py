import pytest

from tests.support.chromium import Chromium
from tests.support.processes import SiteEnvironment
from tests.support.shared_site import SharedSite


@pytest.fixture
def chromium(tmp_path):
    """Opens pages in real Chromium. A script error or a breach of the content security policy fails the test."""
    with Chromium(tmp_path) as chromium:
        yield chromium
    assert chromium.errors == []


@pytest.fixture(scope="module")
def module_site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("shared")
    with SiteEnvironment(directory / "site") as site, Chromium(directory) as chromium:
        yield SharedSite(site, chromium)


@pytest.fixture
def shared_site(module_site):
    """The module's site, with open settings. A module cannot use both this fixture and `chromium`."""
    module_site.save_settings()
    module_site.chromium.errors.clear()
    yield module_site
    module_site.close_pages()
    assert module_site.chromium.errors == []
    assert "Traceback" not in module_site.server.output
