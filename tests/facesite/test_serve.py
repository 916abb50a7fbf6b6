"""`facesite serve` as real processes."""

import http.client
import os
import signal
import socket
import sqlite3
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.processes import SiteEnvironment, is_running, wait_until


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with SiteEnvironment(tmp_path_factory.mktemp("serve")) as site:
        yield site


@pytest.fixture(scope="module")
def server(site):
    return site.serve(workers=2)


def connections_by_process(server):
    counts = {
        process: sum(each.laddr.port == server.port and bool(each.raddr) for each in process.net_connections())
        for process in server.get_process_tree()
    }
    return {process: count for process, count in counts.items() if count}


def test_the_printed_link_makes_an_admin_and_the_site_is_healthy(server):
    with closing(server.sign_up_first_admin()) as admin:
        assert admin.get("/manage/people/").status_code == 200
        assert admin.get("/static/css/site.css").headers["content-type"].startswith("text/css")
        assert admin.get(server.setup_link).status_code == 403
        wait_until(lambda: set(admin.get("/healthz").json().values()) == {"ok"}, interval=0.3)
    assert server.find_worker().nice() > server.popen.nice()


def test_a_burst_of_cameras_is_spread_evenly(server):
    wait_until(lambda: not connections_by_process(server))
    with ExitStack() as cameras, ThreadPoolExecutor(16) as threads:
        for camera in threads.map(lambda _: connect(server.socket_url, proxy=None, open_timeout=60), range(32)):
            cameras.enter_context(camera)
        assert sorted(connections_by_process(server).values()) in ([16, 16], [15, 17])


def test_a_page_on_another_port_cannot_open_a_socket(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(server.socket_url, origin=f"http://127.0.0.1:{server.port + 1}", proxy=None, open_timeout=60)


@pytest.mark.parametrize("path", ["/login/", "/live/photo/", "/api/v1/recognition/recognize"])
def test_an_oversized_request_is_refused_before_its_body_is_sent(server, path):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        connection.request("POST", path, headers={"Content-Length": str(46 * 2**20)})
        assert connection.getresponse().status == 413


def test_only_a_real_session_may_upload_a_batch(server):
    batch = {"photos": ("large.jpg", bytes(2 * 2**20))}
    with closing(server.sign_up("Ben", "ben")) as member:
        assert member.submit("/me/upload/", files=batch).status_code == 200
        member.cookies.clear()
        member.cookies["sessionid"] = "madeup"
        assert member.submit("/me/upload/", files=batch).status_code == 413


def test_a_body_of_undeclared_length_is_cut_off(server):
    with server.create_client() as visitor:
        assert visitor.post("/login/", content=(b"x" * 2**16 for _ in range(40))).status_code == 413


def test_a_busy_port_gets_a_clear_message(site, server):
    result = site.run("serve", "--no-browser", "--port", server.port, check=False)
    assert result.returncode == 1
    assert f"Port {server.port} is already in use" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_locked_database_shows_in_health_and_a_write_waits_it_out(site, server):
    with (
        closing(sqlite3.connect(site.data_directory / "facesite.sqlite3", timeout=30)) as lock,
        ThreadPoolExecutor() as thread,
    ):
        lock.execute("BEGIN IMMEDIATE")
        signing_up = thread.submit(server.sign_up, "Ada", "ada")
        with server.create_client() as visitor:
            assert visitor.get("/").status_code == 200
            assert visitor.get("/healthz").json()["database"] == "cannot be written"
        lock.rollback()
        with closing(signing_up.result()) as member:
            assert "Ada" in member.get("/me/").text


def test_a_killed_web_process_is_replaced_and_the_other_serves_meanwhile(server):
    with connect(server.socket_url, proxy=None, open_timeout=60):
        victim = next(iter(connections_by_process(server)))
        victim.kill()
    with server.create_client() as visitor:
        assert visitor.get("/").status_code == 200
    server.wait_for("web process ended")


def test_kill_9_leaves_no_orphan_and_frees_the_port(server):
    family = server.get_process_tree()
    assert len(family) >= 4
    server.kill()
    wait_until(lambda: not any(map(is_running, family)), timeout=15)
    socket.create_server(("127.0.0.1", server.port)).close()


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_lan_mode_serves_https_only_and_ctrl_c_stops_everything(site):
    server = site.serve("--lan", "--host", "127.0.0.1")
    authority = site.data_directory / "lan" / "facesite-ca.crt"
    trust = ssl.create_default_context(cafile=authority)
    with httpx.Client(base_url=server.url, verify=trust, trust_env=False, timeout=60) as phone:
        assert phone.get("/trust/facesite-ca.crt").content == authority.read_bytes()
        assert "Secure" in phone.get("/login/").headers["set-cookie"]
        assert phone.get("/signup/").status_code == 403
        with pytest.raises(httpx.TransportError):
            phone.get(f"http://127.0.0.1:{server.port}/login/")
    with connect(server.socket_url, ssl=trust, origin=server.url, proxy=None, open_timeout=60) as camera:
        camera.send(b"")
        assert "error" in camera.recv(timeout=120)
    assert "█" in server.output

    family = server.get_process_tree()
    for process in family:  # as a terminal does
        process.send_signal(signal.SIGINT)
    assert server.popen.wait(15) == 0
    wait_until(lambda: not any(map(is_running, family)), timeout=15)
    assert "Traceback" not in server.output


def test_behind_a_proxy_only_forwarded_https_is_served(tmp_path):
    with SiteEnvironment(tmp_path, FACESITE_URL="https://faces.test") as site:
        server = site.serve()
        assert server.setup_link.startswith("https://faces.test/join/")
        with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as proxy:
            assert proxy.get("/login/").headers["location"] == "https://faces.test/login/"
            assert proxy.get("/healthz").status_code == 200
            proxy.headers.update({"Host": "faces.test", "X-Forwarded-Proto": "https"})
            assert "max-age" in proxy.get("/login/").headers["strict-transport-security"]
            assert proxy.get("/signup/").status_code == 403
