import httpx
import pytest

from tests.support.galleries import render_photo


@pytest.mark.slow
def test_multipart_body_with_chunked_encoding_is_parsed(site, server):
    """As Double Take and other Node.js clients send it."""
    key = site.run("api_key", "Tests").stdout.split()[-1]

    def post_chunked(path, image):
        form = httpx.Request("POST", server.url, files={"file": image})
        headers = {"x-api-key": key, "content-type": form.headers["content-type"]}
        url = f"{server.url}/api/v1/recognition{path}"
        response = httpx.post(url, content=iter(form.stream), headers=headers, trust_env=False, timeout=60)
        assert response.request.headers["transfer-encoding"] == "chunked"
        return response.json()

    assert post_chunked("/faces?subject=Ada", render_photo(0, 0))["subject"] == "Ada"
    spooled_image = render_photo(0, 1).ljust(4 * 2**20)  # Django keeps a body this large on disk
    assert post_chunked("/recognize", spooled_image)["result"][0]["subjects"][0]["similarity"] >= 0.6
