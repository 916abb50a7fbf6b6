import pytest

from tests.support.chromium import PHONE_VIEWPORT, WIDE_VIEWPORT, find_accessibility_violations
from tests.support.page_tour import visit_all_pages


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_no_page_has_a_serious_fault_or_scrolls_sideways(site, server, chromium):
    faults = {}
    for label, page in visit_all_pages(site, server, lambda client: chromium.open_page(server, client=client)):
        for viewport, scheme in ((PHONE_VIEWPORT, "dark"), (WIDE_VIEWPORT, "light")):
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
            if found := find_accessibility_violations(page) + ["scrolls sideways"] * too_wide:
                faults[label, scheme] = found
    assert faults == {}
