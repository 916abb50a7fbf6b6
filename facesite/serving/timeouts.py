"""Close HTTP connections whose client has stalled. uvicorn limits only the idle time between two requests."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# For the TLS handshake, for all of a request's headers, and for any stall in sending a body or reading a response.
CLIENT_TIMEOUT_SECONDS = 30
# A body may fall behind this rate by at most the timeout, so one byte now and then does not keep a connection open.
MIN_BODY_BYTES_PER_SECOND = 1024


class TimeoutProtocol(HttpToolsProtocol):
    """The timer runs only while the server waits for the client: never during a view, and never for a WebSocket."""

    _timer: asyncio.TimerHandle | None = None
    _expires_at = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._reset_timer()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._reset_timer()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        remaining_seconds = self._expires_at - self.loop.time() + len(body) / MIN_BODY_BYTES_PER_SECOND
        self._start_timer(min(remaining_seconds, CLIENT_TIMEOUT_SECONDS))

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._reset_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._reset_timer()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._reset_timer()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._reset_timer()

    def handle_websocket_upgrade(self) -> None:
        self._cancel_timer()
        super().handle_websocket_upgrade()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._cancel_timer()

    def _reset_timer(self) -> None:
        is_view_running = self.cycle and not self.cycle.more_body and not self.cycle.response_complete
        if is_view_running and not self.flow.write_paused:
            self._cancel_timer()
        else:
            self._start_timer(CLIENT_TIMEOUT_SECONDS)

    def _start_timer(self, seconds: float) -> None:
        self._cancel_timer()
        self._expires_at = self.loop.time() + seconds
        # `close` would wait for a client that does not read to take the buffered response.
        self._timer = self.loop.call_later(seconds, self.transport.abort)

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
