"""One web process: uvicorn, fed with its share of the connections."""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import MutableSequence
from pathlib import Path

import uvicorn
from django.conf import settings

from facesite.asgi import application
from facesite.serving.load_balancing import UNAVAILABLE_LOAD, accept_if_least_loaded
from facesite.serving.timeouts import CLIENT_TIMEOUT_SECONDS, TimeoutProtocol
from recognition.live.protocol import MAX_MESSAGE_BYTES

logger = logging.getLogger(__name__)


class BalancedServer(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, loads: MutableSequence[int], index: int
    ) -> None:
        super().__init__(config)
        self.listener, self.loads, self.index = listener, loads, index

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        threading.Thread(target=self.accept_forever, args=[asyncio.get_running_loop()], daemon=True).start()

    def accept_forever(self, loop: asyncio.AbstractEventLoop) -> None:
        self.listener.setblocking(False)
        # Not uvicorn's own count, which is briefly wrong while a connection arrives or becomes a WebSocket.
        accepted: list[socket.socket] = []
        while not self.should_exit:
            accepted = [each for each in accepted if each.fileno() != -1]
            self.loads[self.index] = len(accepted)
            try:
                if connection := accept_if_least_loaded(self.listener, self.loads, self.index):
                    accepted.append(connection)
                    asyncio.run_coroutine_threadsafe(self.adopt(connection), loop)
            except OSError as error:  # out of file descriptors, most likely
                logger.error("Cannot accept a connection: %s", error)
                time.sleep(1)
        self.loads[self.index] = UNAVAILABLE_LOAD

    async def adopt(self, connection: socket.socket) -> None:
        def protocol() -> asyncio.Protocol:
            return TimeoutProtocol(self.config, self.server_state, self.lifespan.state)

        tls = self.config.ssl
        try:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await asyncio.get_running_loop().connect_accepted_socket(
                protocol, connection, ssl=tls, ssl_handshake_timeout=CLIENT_TIMEOUT_SECONDS if tls else None
            )
        except OSError:  # the client left, or does not trust the certificate
            connection.close()


def run_web_process(listener: socket.socket, loads: MutableSequence[int], index: int, certificate: Path | None) -> None:
    config = uvicorn.Config(
        application,
        lifespan="off",
        ssl_certfile=certificate,
        proxy_headers=bool(settings.TRUSTED_PROXIES),
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # JPEG does not compress, and trying costs more than recognising
        log_config=None,
        access_log=False,  # paths can hold names and invitations
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    BalancedServer(config, listener, loads, index).run()
