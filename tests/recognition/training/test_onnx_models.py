"""Installing the neural descriptor. The real hub client talks to a small hub on loopback."""

import hashlib
import http.server
import threading
import time
from concurrent.futures import Future
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone
from huggingface_hub import constants

from gallery.erasure import erase_people
from recognition.training import jobs, onnx_models
from recognition.training.model_store import get_latest_onnx_model
from recognition.training.models import DescriptorComparison, Job, ModelVersion, OnnxModel
from recognition.vision.descriptors.onnx import build_sface_descriptor
from tests.support.galleries import enrol_person, get_snapshot, identify_name, run_command, run_job, write_people
from tests.support.processes import PROJECT_DIRECTORY

pytestmark = pytest.mark.django_db


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.add(self.path)
        self.server.request_headers.append(str(self.headers))
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.send_header("ETag", '"1"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.server.send_body(self.wfile)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.status, hub.content, hub.asked = 200, b"", set()
        hub.request_headers, hub.send_body = [], lambda stream: stream.write(hub.content)
        address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture
def model(research_directory):
    return research_directory / "models" / "embedding_for_tests.onnx"


@pytest.mark.parametrize(("status", "reason"), [(403, "could not be downloaded"), (200, "download is damaged")])
def test_a_failed_download_says_so_and_changes_nothing(hub, status, reason):
    hub.status, hub.content = status, b"half a model"
    with pytest.raises(CommandError, match=reason):
        run_command("add_embedding")
    job = run_job(Job.Kind.DOWNLOAD)
    assert job.state == "failed"
    assert reason in job.message
    assert "/opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec.onnx" in hub.asked
    assert not OnnxModel.objects.exists()


def test_a_download_with_the_right_checksum_is_installed_with_its_terms(hub, model, monkeypatch):
    hub.content = model.read_bytes()
    monkeypatch.setattr(onnx_models, "SFACE_SHA256", hashlib.sha256(hub.content).hexdigest())
    assert "Apache-2.0" in run_command("add_embedding")
    assert OnnxModel.objects.get().label == "SFace"
    assert get_snapshot().descriptor.name == "gradients"


def test_download_sends_no_hugging_face_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_example")
    run_job(Job.Kind.DOWNLOAD)
    assert hub.request_headers
    assert not any("hf_example" in headers for headers in hub.request_headers)


@pytest.mark.django_db(transaction=True)
def test_cancelling_download_closes_connection(hub):
    chunk_count, chunk, was_disconnected = 300, bytes(10_000), Future()
    hub.content = chunk * chunk_count

    def cancel_and_send_slowly(stream):
        jobs.cancel_job(Job.objects.get().pk)
        connection.close()
        try:
            for _ in range(chunk_count):
                stream.write(chunk)
                time.sleep(0.02)
        except ConnectionError:
            was_disconnected.set_result(True)
        else:
            was_disconnected.set_result(False)

    hub.send_body = cancel_and_send_slowly
    assert run_job(Job.Kind.DOWNLOAD).state == "cancelled"
    assert was_disconnected.result(timeout=30)


def test_model_installed_after_clock_was_set_back_is_newest():
    OnnxModel.objects.create(checksum="earlier", label="Earlier", descriptor_npz=b"")
    OnnxModel.objects.update(installed=timezone.now() + timedelta(days=1))
    onnx_models.install_onnx_model(
        build_sface_descriptor((PROJECT_DIRECTORY / "tests/stored/pooling.onnx").read_bytes()), "Later"
    )
    assert get_latest_onnx_model().label == "Later"


def test_files_that_cannot_be_used_are_refused(tmp_path):
    junk = tmp_path / "junk.onnx"
    junk.write_bytes(b"junk")
    people = write_people(tmp_path / "people", {"Ada": 0})
    for arguments, reason in [
        ([tmp_path / "absent.onnx"], "No such file"),
        ([junk], "Add --calibrate DIR"),
        ([junk, "--calibrate", people], "ONNX"),
        (["--calibrate", people], "needs the model"),
    ]:
        with pytest.raises(CommandError, match=reason):
            run_command("add_embedding", *arguments)
    with pytest.raises(CommandError, match="No neural model is installed"):
        run_command("retrain", "--descriptor", "neural")
    assert not OnnxModel.objects.exists()


@pytest.mark.slow
def test_a_site_switches_to_its_own_model_and_back_without_enrolling_again(model, tmp_path):
    ada, _ = enrol_person("Ada", 0), enrol_person("Ben", 1)
    others = write_people(tmp_path, {str(face): face for face in range(4, 26)}, range(4))
    run_command("add_embedding", model, "--calibrate", others)
    assert run_job(descriptor="neural").state == "done"
    assert (get_snapshot().descriptor.name, [identify_name(face) for face in range(3)]) == (
        "neural",
        ["Ada", "Ben", None],
    )
    run_job(Job.Kind.COMPARE)
    assert DescriptorComparison.objects.count() == 3

    erase_people([ada.pk])
    assert (ModelVersion.objects.count(), identify_name(0), identify_name(1)) == (0, None, "Ben")
    run_job(descriptor="gradients")
    assert (get_snapshot().descriptor.name, identify_name(1)) == ("gradients", "Ben")
