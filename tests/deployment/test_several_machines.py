"""Two machines that share PostgreSQL and Redis, and no disk."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.processes import SiteEnvironment, wait_until
from tests.support.socket_client import CameraClient
from tests.support.user_actions import (
    get_job_states,
    render_face_frames,
    retrain_from_page,
    upload_photos,
    wait_for_health,
    wait_for_name,
)

pytestmark = pytest.mark.slow

ACTIVE_VERSIONS = "from recognition.training.models import *; print(ActiveModel.objects.exclude(version=None).count())"
OPEN_TRANSACTIONS = """
from django.db import connection
cursor = connection.cursor()
cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE state LIKE 'idle in%' AND datname = current_database()")
print(cursor.fetchone()[0])
"""


def suspend_workers(site, servers):
    """False, and undone, if one was caught in a transaction, whose locks would hold up everybody."""
    for server in servers:
        server.find_worker().suspend()
    if site.run_python(OPEN_TRANSACTIONS) == "0":
        return True
    for server in servers:
        server.find_worker().resume()
    return False


@pytest.fixture
def machines(tmp_path, postgres, redis):
    urls = {"FACESITE_DATABASE_URL": postgres.create_database(), "FACESITE_REDIS_URL": redis.url}
    with ExitStack() as stack:
        yield [stack.enter_context(SiteEnvironment(tmp_path / name, **urls)) for name in ("east", "west")]


def test_two_servers_and_two_stock_workers_are_one_site(machines):
    with ThreadPoolExecutor() as threads:  # both find an empty database, and migrate it at once
        east, west = threads.map(SiteEnvironment.serve, machines)
        workers = list(threads.map(SiteEnvironment.start_celery_worker, machines))
    wait_until(lambda: suspend_workers(machines[0], [east, west]), timeout=120)  # leaves the jobs to the stock workers

    admin = east.sign_up_first_admin("Grace")
    admin_at_west = west.create_client()
    admin_at_west.cookies.update(admin.cookies)
    assert admin_at_west.get("/manage/people/").url.path == "/manage/people/"

    with CameraClient(west.socket_url) as camera:
        camera.wait_for_names(render_face_frames(0), None)
        upload_photos(admin, 0)
        camera.wait_for_names(render_face_frames(0), "Grace")

        with ThreadPoolExecutor() as threads:
            asked = [threads.submit(each.submit, "/manage/training/retrain/") for each in (admin, admin_at_west)]
            asked += [threads.submit(machine.run, "retrain") for machine in machines]
        assert all(each.result() for each in asked)
        retrain_from_page(machines[0], admin)
        assert set(get_job_states(machines[1])) == {"done"}
        assert machines[1].run_python(ACTIVE_VERSIONS) == "1"
        assert any("succeeded" in worker.output for worker in workers)
        camera.wait_for_names(render_face_frames(0), "Grace")

        admin.submit("/me/erase/")
        camera.wait_for_names(render_face_frames(0), None)
    for server in (east, west):
        server.find_worker().resume()
    assert "Traceback" not in "".join(each.output for each in (east, west, *workers))


def test_the_site_outlives_restarts_of_redis_and_postgresql(machines, postgres, redis):
    site = machines[0]
    server = site.serve()
    admin = server.sign_up_first_admin("Grace")
    upload_photos(admin, 0)
    retrain_from_page(site, admin)

    redis.stop()
    wait_for_health(server, status="failing", broker="cannot be reached")
    assert admin.submit("/manage/training/retrain/").status_code == 200
    wait_for_name(server, 0, "Grace")
    redis.start()
    wait_until(lambda: get_job_states(site) == ["done", "done"], timeout=120, interval=0.5)

    with CameraClient(server.socket_url) as camera:
        camera.wait_for_names(render_face_frames(0), "Grace")
        postgres.stop()
        try:
            wait_for_health(server, status="failing", database="cannot be written")
            assert admin.get("/me/").status_code == 503
            assert "faces" in camera.request_reply(render_face_frames(0)[0])
        finally:
            postgres.start()
        wait_for_health(server, status="ok")
        retrain_from_page(site, admin)
        admin.submit("/me/", {"name": "Grace Hopper", "visibility": "public"})
        camera.wait_for_names(render_face_frames(0), "Grace Hopper")
