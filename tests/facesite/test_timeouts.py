"""Stalled clients are disconnected, and slow ones and slow views are not."""

import asyncio
import socket
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
import uvicorn
from packaging.requirements import Requirement
from websockets.asyncio.client import connect

from facesite.serving.timeouts import TimeoutProtocol
from tests.support.processes import PROJECT_DIRECTORY

TIMEOUT_SECONDS = 1
RESPONSE_BYTES = 64 * 2**20  # more than the socket buffers hold
GET = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
POST = b"POST /live/photo/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
# What each client sends at first, and what it goes on sending.
STALLED_CLIENTS = {
    "idle": (b"", b""),
    "partial headers": (GET[:30], b""),
    "headers byte by byte": (GET[:-2] + b"X-Padding: ", b"x"),
    "partial second request": (GET + GET[:30], b"x"),
    "partial body": (POST % 10_000 + b"x", b""),
    "body byte by byte": (POST % 10_000, b"x"),
    "body after an early response": (POST % 2**30, b"x"),
}


def is_disconnected_within(seconds, port, first_bytes, repeated_bytes):
    expires_at = time.monotonic() + seconds
    with socket.create_connection(("127.0.0.1", port), timeout=0.5) as connection:
        connection.sendall(first_bytes)
        try:
            while time.monotonic() < expires_at:
                with suppress(TimeoutError):
                    if not connection.recv(2**16):
                        return True
                connection.sendall(repeated_bytes)
        except ConnectionError:
            return True
    return False


@pytest.mark.slow
def test_serve_disconnects_stalled_clients_after_30_seconds(site, server):
    tls_server = site.serve("--lan", "--host", "127.0.0.1")
    with ThreadPoolExecutor(len(STALLED_CLIENTS) + 1) as pool:
        results = {
            name: pool.submit(is_disconnected_within, 45, server.port, *data) for name, data in STALLED_CLIENTS.items()
        }
        results["no TLS handshake"] = pool.submit(is_disconnected_within, 45, tls_server.port, b"", b"")
    assert [name for name, result in results.items() if not result.result()] == []
    assert "Traceback" not in server.output + tls_server.output


async def application(scope, receive, send):
    """Echoes on a WebSocket. Over HTTP it reads the body, takes longer than the timeout, and sends a large response."""
    if scope["type"] == "websocket":
        await receive()
        await send({"type": "websocket.accept"})
        return await send({"type": "websocket.send", "text": (await receive())["text"]})
    while (await receive()).get("more_body"):
        pass
    await asyncio.sleep(1.2 * TIMEOUT_SECONDS if scope["path"] == "/slow" else 0)
    await send({"type": "http.response.start", "status": 200, "headers": [(b"connection", b"close")]})
    for _ in range(RESPONSE_BYTES // 2**20):
        await send({"type": "http.response.body", "body": bytes(2**20), "more_body": True})
    return await send({"type": "http.response.body"})


async def receives_whole_response(port, *request_parts, read_delay=0):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with ExitStack() as stack, suppress(ConnectionError):
        stack.callback(writer.close)
        for part in request_parts:
            writer.write(part)
            await asyncio.sleep(TIMEOUT_SECONDS / 10)
        await asyncio.sleep(read_delay)
        return len(await reader.read()) > RESPONSE_BYTES
    return False


async def echo_after_timeout(port):
    async with connect(f"ws://127.0.0.1:{port}", proxy=None) as websocket:
        await asyncio.sleep(1.5 * TIMEOUT_SECONDS)
        await websocket.send("open")
        return await websocket.recv()


def test_timeout_applies_only_while_the_client_stalls(monkeypatch):
    monkeypatch.setattr("facesite.serving.timeouts.CLIENT_TIMEOUT_SECONDS", TIMEOUT_SECONDS)
    server = uvicorn.Server(uvicorn.Config(application, http=TimeoutProtocol, lifespan="off", log_config=None))

    async def run_clients(listener):
        active_model, port = asyncio.create_task(server.serve([listener])), listener.getsockname()[1]
        clients = {
            "slow view": receives_whole_response(port, GET.replace(b"/healthz", b"/slow")),
            "slow upload": receives_whole_response(port, POST % 15_000, *[bytes(1000)] * 15),
            "not reading": receives_whole_response(port, GET, read_delay=2 * TIMEOUT_SECONDS),
            "idle WebSocket": echo_after_timeout(port),
        }
        results = dict(zip(clients, await asyncio.gather(*clients.values()), strict=True))
        server.should_exit = True
        await active_model
        return results

    with socket.create_server(("127.0.0.1", 0)) as listener:
        results = asyncio.run(run_clients(listener))
    assert results == {"slow view": True, "slow upload": True, "not reading": False, "idle WebSocket": "open"}


def test_uvicorn_requirement_excludes_the_next_minor_version():
    dependencies = tomllib.loads((PROJECT_DIRECTORY / "pyproject.toml").read_text())["project"]["dependencies"]
    [specifier] = (each.specifier for each in map(Requirement, dependencies) if each.name == "uvicorn")
    major, minor, *_ = uvicorn.__version__.split(".")
    assert uvicorn.__version__ in specifier
    assert f"{major}.{int(minor) + 1}.0" not in specifier
