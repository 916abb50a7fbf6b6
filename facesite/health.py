"""/healthz: 200 when every part works, and 503 with the part that does not."""

import shutil
import time
from datetime import timedelta

import redis
from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from facesite.models import Heartbeat
from recognition.runtime import get_runtime

OK = "ok"
STARTING = "starting"
CHECK_TIMEOUT_SECONDS = 2
HEARTBEAT_TIMEOUT = timedelta(seconds=30)
MIN_FREE_BYTES = 20 * 2**20
STARTED = time.monotonic()


def get_health(request: HttpRequest) -> JsonResponse:
    parts = {
        "database": check_database(),
        "broker": check_broker(),
        "worker": check_worker(),
        "disk": check_disk(),
        "model": check_model(),
    }
    healthy = set(parts.values()) <= {OK, STARTING}
    return JsonResponse({"status": OK if healthy else "failing", **parts}, status=200 if healthy else 503)


def check_database() -> str:
    """Writes, because a locked or full database can still be read."""
    try:
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute(f"PRAGMA busy_timeout = {CHECK_TIMEOUT_SECONDS * 1000}")
        Heartbeat.record_time(Heartbeat.WEB)
    except Error:
        return "cannot be written"
    return OK


def check_broker() -> str:
    if not settings.REDIS_URL:
        return OK  # the database is the broker
    try:
        with redis.Redis.from_url(
            settings.REDIS_URL, socket_timeout=CHECK_TIMEOUT_SECONDS, socket_connect_timeout=CHECK_TIMEOUT_SECONDS
        ) as client:
            client.ping()
    except redis.RedisError:
        return "cannot be reached"
    return OK


def check_worker() -> str:
    try:
        last = Heartbeat.get_last_time(Heartbeat.WORKER)
    except Error:
        return "unknown"
    if last and abs(timezone.now() - last) < HEARTBEAT_TIMEOUT:  # a heartbeat in the future is no sign of life
        return OK
    return STARTING if time.monotonic() - STARTED < HEARTBEAT_TIMEOUT.total_seconds() else "not running"


def check_disk() -> str:
    return OK if shutil.disk_usage(settings.DATA_DIR).free >= MIN_FREE_BYTES else "full"


def check_model() -> str:
    try:
        get_runtime()
    except OSError, ValueError:
        return "cannot be loaded"
    return OK
