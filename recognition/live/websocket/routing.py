import time
from collections.abc import Callable

from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.urls import path

from recognition.live.scheduler import FrameScheduler
from recognition.live.subscriptions import SubscriptionPoller
from recognition.live.websocket.enrolment_consumer import EnrolmentConsumer
from recognition.live.websocket.recognition_consumer import RecognitionConsumer


def build_router(poller: SubscriptionPoller, clock: Callable[[], float] = time.monotonic) -> URLRouter:
    """The camera sockets of one event loop. `clock` gives each frame its timestamp, in seconds."""
    dependencies = {"poller": poller, "scheduler": FrameScheduler(), "clock": clock}
    return URLRouter(
        [
            path("ws/live/", CookieMiddleware(RecognitionConsumer.as_asgi(**dependencies))),
            path("ws/enrol/", CookieMiddleware(EnrolmentConsumer.as_asgi(**dependencies))),
        ]
    )
