"""Redis as the broker: shared with another application, and over TLS."""

import pytest
from celery import Celery
from redis import Redis as RedisClient

from facesite.serving import certificates
from tests.support.processes import SiteEnvironment, wait_until
from tests.support.services import Redis
from tests.support.user_actions import get_job_states

pytestmark = pytest.mark.slow

ADD_JOB = "from recognition.training import jobs; print(jobs.add_job('retrain').pk)"
CONNECT_TO_BROKER = """
from facesite.celery import app
try:
    app.connection_for_write().ensure_connection(max_retries=0)
    print("connected")
except Exception as error:
    print(error)
"""


def test_worker_leaves_the_default_queue_alone_and_runs_jobs_queued_there_by_an_earlier_release(redis, tmp_path):
    with SiteEnvironment(tmp_path / "site", FACESITE_REDIS_URL=redis.url) as site:
        job_id = int(site.run_python(ADD_JOB))
        with Celery(broker=redis.url, set_as_current=False) as default_queue_app:
            default_queue_app.send_task("shop.send_invoice")
            default_queue_app.send_task("recognition.training.tasks.run_job", [job_id])
        site.start_celery_worker()
        wait_until(lambda: get_job_states(site) == ["done"], timeout=120, interval=0.5)
    with RedisClient.from_url(redis.url) as client:
        assert client.llen("celery") == 2


def test_rediss_verifies_the_certificate_and_its_host_name(tmp_path, request):
    ca_certificate = tmp_path / "tls" / "ca.crt"
    server = Redis(tmp_path, certificates.issue_certificate(ca_certificate, ["127.0.0.1"]).server_file)
    server.start()
    request.addfinalizer(server.stop)

    def connect_to_broker(url):
        return SiteEnvironment(tmp_path / "site", FACESITE_REDIS_URL=url).run_python(CONNECT_TO_BROKER)

    trusting_url = f"{server.url}?ssl_ca_certs={ca_certificate}"
    assert "certificate verify failed" in connect_to_broker(server.url)
    assert "Hostname mismatch" in connect_to_broker(trusting_url.replace("127.0.0.1", "localhost"))
    assert connect_to_broker(trusting_url) == "connected"
