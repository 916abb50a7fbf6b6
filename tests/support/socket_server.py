"""The sockets on a real uvicorn in a thread, so that a test can change the database under an open camera."""

import itertools
import socket
import threading
import time

import uvicorn
from django.db import connections

from recognition.live import executors
from recognition.live.subscriptions import SubscriptionPoller
from recognition.live.websocket.routing import build_router
from tests.support.processes import wait_until


def wait_until_idle(poller):
    """Until no background thread uses the database, which is about to be emptied."""
    wait_until(lambda: poller._thread is None, interval=0.005)
    for executor in (executors.GALLERY, executors.UNKNOWN_FACES):
        executor.submit(connections.close_all).result()


class SocketServer:
    def __enter__(self):
        self._poller, self._clock = SubscriptionPoller(), time.monotonic
        listener = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{listener.getsockname()[1]}"
        options = {"interface": "asgi3", "lifespan": "off", "ws_per_message_deflate": False, "log_config": None}
        self._server = uvicorn.Server(uvicorn.Config(build_router(self._poller, lambda: self._clock()), **options))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started)
        return self

    def __exit__(self, *error):
        self._server.should_exit = True
        self._thread.join()

    def set_frame_interval(self, seconds):
        """Replaces the clock with one that advances by `seconds` for each frame, so that a test need not wait."""
        self._clock = itertools.count(step=seconds).__next__

    def reset_state(self):
        """Close every socket first."""
        wait_until_idle(self._poller)
        self._clock = time.monotonic
