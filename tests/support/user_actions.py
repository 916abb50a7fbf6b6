"""What a user does at a running site, for tests of the ways to deploy one."""

import json

from tests.support.faces import render_jpeg_clip
from tests.support.galleries import PROBE_INDEX, get_portrait, render_photo
from tests.support.processes import wait_until
from tests.support.socket_client import CameraClient


def upload_photos(client, face):
    files = [("photos", (f"{number}.jpg", render_photo(face, number))) for number in range(PROBE_INDEX)]
    return client.submit("/me/upload/", files=files)


def render_face_frames(face):
    return render_jpeg_clip([get_portrait(face)], 20)


def wait_for_name(server, face, name):
    with CameraClient(server.socket_url, open_timeout=60) as camera:
        camera.wait_for_names(render_face_frames(face), name)


def get_health(server):
    with server.create_client() as visitor:
        return visitor.get("/healthz").json()


def wait_for_health(server, **parts):
    wait_until(lambda: parts.items() <= get_health(server).items(), interval=0.3)


def get_job_states(site):
    """The states of the jobs that an admin asked for."""
    code = "from recognition.training.models import Job; import json\n"
    return json.loads(
        site.run_python(code + "print(json.dumps([j.state for j in Job.objects.filter(automatic=False)]))")
    )


def retrain_from_page(site, admin):
    """Through the page, so that a worker has to do it."""
    before = len(get_job_states(site))
    admin.submit("/manage/training/retrain/").raise_for_status()
    wait_until(lambda: get_job_states(site) == ["done"] * (before + 1), timeout=120, interval=0.5)
