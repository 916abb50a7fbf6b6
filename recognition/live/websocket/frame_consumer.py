"""What the camera sockets share: admission, and answering only the newest message."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import Error

from gallery.models import SiteSettings
from recognition.live import protocol
from recognition.live.protocol import Reply
from recognition.live.scheduler import FrameScheduler
from recognition.live.subscriptions import Subscription, SubscriptionPoller
from recognition.live.viewers import Viewer, ViewerContext, get_session_viewer
from recognition.live.websocket.connection_slots import MAX_CONNECTIONS_PER_ADDRESS, acquire_connection_slot
from recognition.live.websocket.origins import is_same_origin
from recognition.vision.frames import Frame, InvalidFrameError

Receive = Callable[[], Awaitable[dict[str, Any]]]


class FrameConsumer(AsyncWebsocketConsumer):
    """One task reads messages and keeps the newest; another answers it.

    This replaces Channels' dispatch loop, which hops to a shared thread for every message, and
    would answer a backlog one stale frame at a time.
    """

    subscription: Subscription
    downscale_level = 0  # for decoding the next frame

    def __init__(self, poller: SubscriptionPoller, scheduler: FrameScheduler, clock: Callable[[], float]) -> None:
        super().__init__()
        self._poller, self._scheduler, self._clock = poller, scheduler, clock
        self._wake_event = asyncio.Event()
        self._newest_message: tuple[int, bytes | None] = (0, None)  # its sequence number, and its bytes unless text

    def is_authorised(self, viewer: Viewer, site: SiteSettings) -> bool:
        """Checked at the handshake, and again for as long as the socket is open."""
        raise NotImplementedError

    def process_frame(self, frame: Frame, timestamp: float, context: ViewerContext) -> Reply:
        raise NotImplementedError

    def apply_option(self, name: str, value: Any) -> bool:
        """Acts on a text message, and returns whether it was valid."""
        raise NotImplementedError

    def can_run_inline(self, jpeg: bytes, context: ViewerContext) -> bool:
        """Whether this frame is cheap enough to process on the event loop."""
        return False

    def handle_jpeg(self, jpeg: bytes, context: ViewerContext) -> Reply:
        try:
            return self.process_frame(Frame.from_jpeg(jpeg, self.downscale_level), self._clock(), context)
        except InvalidFrameError as error:
            return {"error": str(error)}

    async def complete_reply(self, reply: Reply) -> Reply:
        """For work that waits for the database, and so must not occupy the scheduler."""
        return reply

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Callable[..., Awaitable[None]]) -> None:
        self.scope, self.base_send = scope, send
        await receive()
        if not is_same_origin(dict(scope["headers"])):
            return await self.close()
        with acquire_connection_slot((scope.get("client") or [""])[0]) as is_within_limit:
            if not is_within_limit:
                # Accepted first, because a browser is told nothing about a failed handshake.
                await self.accept()
                reason = f"At most {MAX_CONNECTIONS_PER_ADDRESS} cameras can be open from one address. Close one first."
                return await self.close(protocol.CLOSE_TOO_MANY_CONNECTIONS, reason)
            if not await self._authorise_handshake():
                return await self.close()
            await self.accept()
            return await self._serve_messages(receive)

    async def _authorise_handshake(self) -> bool:
        session_key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        try:
            site, viewer = await database_sync_to_async(_read_site_and_viewer, thread_sensitive=False)(session_key)
        except Error:
            return False
        on_update = partial(asyncio.get_running_loop().call_soon_threadsafe, self._wake_event.set)
        self.subscription = Subscription(viewer, site, session_key, on_update)
        return self.is_authorised(viewer, site)

    async def _serve_messages(self, receive: Receive) -> None:
        with self._poller.subscribe(self.subscription):
            async with asyncio.TaskGroup() as tasks:
                answering = tasks.create_task(self._answer_messages())
                await self._read_messages(receive)
                answering.cancel()

    async def _read_messages(self, receive: Receive) -> None:
        sequence_number = 0
        while (message := await receive())["type"] == "websocket.receive":
            sequence_number += 1
            option = protocol.decode_option(text) if (text := message.get("text")) else None
            if not (option and self.apply_option(*option)):
                self._newest_message = sequence_number, message.get("bytes")
                self._wake_event.set()

    async def _answer_messages(self) -> None:
        subscription, answered_number = self.subscription, 0
        while self.is_authorised(viewer := subscription.viewer, subscription.site):
            if subscription.context is None or self._newest_message[0] == answered_number:
                self._wake_event.clear()
                await self._wake_event.wait()
                continue
            answer = await self._scheduler.run_frame(self._handle_newest_message, self._can_run_newest_inline)
            if answer and viewer == subscription.viewer:  # or else it was made with permissions that have changed
                answered_number, reply = answer
                text = protocol.encode_reply(answered_number, await self.complete_reply(reply))
                with suppress(OSError, RuntimeError):  # the peer may have gone; the reader is about to learn so
                    await self.send(text_data=text)
        with suppress(OSError, RuntimeError):
            await self.close(protocol.CLOSE_FORBIDDEN, "Sign in to go on.")

    def _can_run_newest_inline(self) -> bool:
        jpeg, context = self._newest_message[1], self.subscription.context
        return jpeg is None or context is None or self.can_run_inline(jpeg, context)

    def _handle_newest_message(self) -> tuple[int, Reply] | None:
        """Its sequence number and reply, or None while the viewer has no context."""
        (sequence_number, jpeg), context = self._newest_message, self.subscription.context
        if context is None:
            return None
        return sequence_number, {"error": protocol.NOT_A_FRAME} if jpeg is None else self.handle_jpeg(jpeg, context)


def _read_site_and_viewer(session_key: str | None) -> tuple[SiteSettings, Viewer]:
    # The site first: a change between the two reads then shows as a new revision at the next poll.
    return SiteSettings.load(), get_session_viewer(session_key)
