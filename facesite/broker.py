"""A Celery broker in the site's own database, so that one machine needs no Redis."""

from queue import Empty
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from kombu.transport import virtual
from kombu.utils import json

from facesite.models import QueuedMessage

# Celery takes these for a lost connection, and tries again.
DATABASE_ERRORS: tuple[Any, ...] = (OperationalError, InterfaceError)
# Written out, because building this query for each poll would be most of an idle site's work.
OLDEST_MESSAGE = f"SELECT id, body FROM {QueuedMessage._meta.db_table} WHERE queue = %s ORDER BY id LIMIT 1"


class Channel(virtual.Channel):
    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        QueuedMessage.objects.create(queue=queue, body=json.dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        try:
            with connection.cursor() as cursor:
                cursor.execute(OLDEST_MESSAGE, [queue])
                number, body = cursor.fetchone() or (None, None)
            # Of several workers, the one whose delete counts has the message.
            if number is None or not QueuedMessage.objects.filter(pk=number).delete()[0]:
                raise Empty
        except DATABASE_ERRORS:
            connection.close()
            raise
        return json.loads(body)

    def _size(self, queue: str) -> int:
        return QueuedMessage.objects.filter(queue=queue).count()

    def _purge(self, queue: str) -> int:
        return QueuedMessage.objects.filter(queue=queue).delete()[0]


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "database"
    polling_interval = 0.25
    connection_errors = (*virtual.Transport.connection_errors, *DATABASE_ERRORS)
