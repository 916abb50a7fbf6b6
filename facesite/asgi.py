"""The web application: pages over HTTP, and cameras over WebSockets."""

from concurrent.futures import ThreadPoolExecutor

import django
from channels.routing import ProtocolTypeRouter

django.setup(set_prefix=False)  # the imports below need the models

from django.db import connections  # noqa: E402
from django.urls import reverse  # noqa: E402

from facesite.database_setup import prepare_database  # noqa: E402
from facesite.handler import ChunkedBodyHandler  # noqa: E402
from facesite.limits import limit_request_size  # noqa: E402
from recognition.live import startup  # noqa: E402
from recognition.live.subscriptions import SubscriptionPoller  # noqa: E402
from recognition.live.websocket.routing import build_router  # noqa: E402

# A server may import this inside its event loop, where Django refuses to query.
with ThreadPoolExecutor(1) as thread:
    thread.submit(prepare_database).result()
    thread.submit(connections.close_all)
reverse("home")  # imports every view now, rather than during the first request
startup.start_warm_up()

pages = limit_request_size(ChunkedBodyHandler())
# The consumers check the origin and the session themselves, and go on checking while the socket is open.
application = ProtocolTypeRouter({"http": pages, "websocket": build_router(SubscriptionPoller())})
