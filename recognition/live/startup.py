"""Gets a web process ready for its first camera, without holding up its first page."""

import logging
import threading

from django.db import connection

from recognition.live import executors
from recognition.live.viewers import Viewer, load_viewer_contexts
from recognition.live.websocket.connection_slots import release_stale_slots
from recognition.runtime import get_runtime
from recognition.vision.pipeline import warm_up_kernels
from recognition.vision.threads import use_one_thread

logger = logging.getLogger(__name__)
_warming_up = threading.Event()


def start_warm_up() -> None:
    use_one_thread()
    release_stale_slots()
    # Viewer contexts come from the same thread, so no session processes a frame before this is done.
    _warming_up.set()
    executors.GALLERY.submit(_warm_up).add_done_callback(lambda future: _warming_up.clear())


def is_warming_up() -> bool:
    """True for about a second, or for as long as compiling takes when the kernel cache is empty."""
    return _warming_up.is_set()


def _warm_up() -> None:
    store = get_runtime().model_store
    for descriptor in store.descriptors.values():
        warm_up_kernels(store.detector, descriptor)
    try:
        load_viewer_contexts([Viewer()])
    except Exception as error:
        logger.warning("The gallery could not be loaded ahead of the first camera: %s", error)
        connection.close()
