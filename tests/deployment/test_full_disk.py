import psutil
import pytest

from tests.support.user_actions import retrain_from_page, upload_photos, wait_for_health, wait_for_name

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not psutil.LINUX, reason="limits another process's file size")]


def allow_writing(server, size):
    """A limit on file size fails writes as a full disk does, and needs no privileges."""
    for process in server.get_process_tree():
        process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))


def test_a_full_disk_refuses_writes_clearly_and_loses_nothing(site, server):
    admin = server.sign_up_first_admin("Grace")
    upload_photos(admin, 0)
    retrain_from_page(site, admin)
    member = server.sign_up("Ada", "ada")

    allow_writing(server, 1024)
    assert upload_photos(member, 1).status_code == 503
    wait_for_health(server, status="failing", database="cannot be written")
    wait_for_name(server, 0, "Grace")

    allow_writing(server, psutil.RLIM_INFINITY)
    wait_for_health(server, status="ok")
    assert site.run_python("print(Photo.objects.count())") == "5"
    assert "Added 5 photos" in upload_photos(member, 1).text
    retrain_from_page(site, admin)
