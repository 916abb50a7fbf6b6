"""The sockets of a real `facesite serve`."""

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.socket_client import CameraClient, get_enrolment_url


def test_size_limit_and_kill_9_during_enrolment(site, server, ada, ben):
    with CameraClient(server.socket_url) as camera:
        assert "error" in camera.request_reply(bytes(2 * 2**20))
        with pytest.raises(ConnectionClosed):
            camera.request_reply(bytes(2 * 2**20 + 1))

    finished, interrupted = server.sign_up_first_admin("Ada", "ada"), server.sign_up("Ben", "ben")
    with (
        CameraClient(get_enrolment_url(server), interrupted.socket_headers) as halfway,
        CameraClient(get_enrolment_url(server), finished.socket_headers) as capture,
    ):
        halfway.play_until(ben.enrolment_clip, lambda reply: reply["progress"] > 0.1)
        acknowledged = capture.run_capture(ada.enrolment_clip)["saved"]["photos"]
        for process in server.get_process_tree():
            process.kill()
    assert "Traceback" not in server.output

    restarted = site.serve(port=server.url.rpartition(":")[2])
    with CameraClient(restarted.socket_url) as camera:
        camera.wait_for_names(ada.clip, "Ada")
        assert len(list((site.data_directory / "cameras").iterdir())) == 1
    assert {finished.get(url).headers["Content-Type"] for url in acknowledged} == {"image/jpeg"}
    assert "<h1>Enrol your face</h1>" in interrupted.get("/enrol/").text
