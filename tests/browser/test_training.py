import pytest
from playwright.sync_api import expect

from tests.support.chromium import find_accessibility_violations
from tests.support.galleries import render_photo


@pytest.mark.slow
def test_an_admin_uploads_watches_retraining_and_rolls_back(server, chromium):
    page = chromium.open_page(server, client=server.sign_up_first_admin())
    page.goto("/me/upload/")
    files = [{"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": render_photo(0, n)} for n in range(5)]
    page.get_by_label("Choose photos").set_input_files(files)
    page.get_by_role("button", name="Add photos").click()
    expect(page.get_by_text("Added 5 photos.")).to_be_visible()

    page.goto("/manage/training/")
    expect(page.get_by_role("heading", name="Version 1 is active")).to_be_visible()  # with no button pressed
    page.get_by_role("radio", name="Pixels").check()
    page.get_by_role("button", name="Switch and retrain").click()
    expect(page.get_by_text("Version 2 is active: pixels, 1 person")).to_be_visible()
    page.get_by_role("button", name="Use version 1").click()
    expect(page.get_by_role("heading", name="Version 1 is active")).to_be_visible()
    expect(page.get_by_role("radio", name="Gradients")).to_be_checked()
    assert find_accessibility_violations(page) == []

    page.goto("/api/docs")
    page.get_by_text("/api/v1/recognition/recognize").click()
    expect(page.get_by_text("prediction_count")).to_be_visible()
    assert find_accessibility_violations(page) == chromium.errors == []
