"""Keeps a process's open streams up to date with the database, so that processing a frame needs no query.

It polls, which works alike on one machine and on many, and cannot lose a notice. While the database is unreachable,
streams go on with what they have: nothing can be changed then either. It uses threads, and needs no event loop.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace

from django.db import Error, connection

from gallery.models import SiteSettings
from gallery.revisions import get_current_revision
from recognition.live import executors
from recognition.live.viewers import (
    Viewer,
    ViewerContext,
    find_ended_sessions,
    get_changed_person_revisions,
    get_session_viewer,
    load_viewer_contexts,
)

POLL_INTERVAL_SECONDS = 0.2

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Subscription:
    """One stream's viewer and context. The poller replaces these attributes from its own threads."""

    viewer: Viewer
    site: SiteSettings
    session_key: str | None = None  # if given, `viewer` follows that session
    # Called after each update, under the poller's lock. It must return at once, as `Event.set` does.
    on_update: Callable[[], object] = lambda: None
    context: ViewerContext | None = None  # None at first, and from a change of `viewer` until the next load


class SubscriptionPoller:
    """A process needs only one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # guards these attributes and every subscription's
        self._subscriptions: set[Subscription] = set()
        self._invalidated_person_revisions: dict[int, int] = {}
        self._thread: threading.Thread | None = None
        self._last_load: Future[None] | None = None
        self._is_failing = False

    @contextmanager
    def subscribe(self, subscription: Subscription) -> Iterator[Subscription]:
        """Keeps `subscription` up to date during the block, which starts before its first context is loaded."""
        with self._lock:
            self._subscriptions.add(subscription)
            if self._thread is None:
                self._thread = threading.Thread(target=self._poll_database, name="subscriptions", daemon=True)
                self._thread.start()
        try:
            self._request_load()
            yield subscription
        finally:
            with self._lock:
                self._subscriptions.remove(subscription)

    def _poll_database(self) -> None:
        while subscriptions := self._wait_for_next_poll():
            with self._report_errors():
                self._update_viewers(subscriptions)
                self._update_contexts(subscriptions)
        connection.close()

    def _wait_for_next_poll(self) -> list[Subscription]:
        time.sleep(POLL_INTERVAL_SECONDS)
        with self._lock:
            if not self._subscriptions:
                self._thread, self._invalidated_person_revisions = None, {}
            return list(self._subscriptions)

    def _update_viewers(self, subscriptions: list[Subscription]) -> None:
        site, viewers = _read_permissions(subscriptions)
        with self._lock:
            for subscription in self._subscriptions.intersection(subscriptions):
                viewer = viewers.get(subscription.session_key, subscription.viewer)
                if viewer != subscription.viewer:
                    subscription.context = None  # first, so that no reader pairs the new viewer with the old context
                if viewer != subscription.viewer or site.revision != subscription.site.revision:
                    subscription.viewer, subscription.site = viewer, site
                    self._publish_context(subscription, subscription.context)

    def _update_contexts(self, subscriptions: list[Subscription]) -> None:
        with self._lock:
            stale = [
                each.context
                for each in subscriptions
                if not each.context or each.context.revision != each.site.revision
            ]
            is_loading = self._last_load is not None and not self._last_load.done()
        if not stale:
            self._is_failing = False
            return
        self._request_load()
        revisions = [context.revision for context in stale if context]
        # An erased name must leave within a second even when loading the gallery takes longer, or fails.
        if revisions and (is_loading or self._is_failing):
            changed = get_changed_person_revisions(min(revisions))
            with self._lock:
                self._invalidated_person_revisions = changed
                for subscription in self._subscriptions:
                    self._publish_context(subscription, subscription.context)

    def _request_load(self) -> None:
        with self._lock:
            # A load that has not started yet will see whatever this one would.
            if self._last_load is None or self._last_load.running() or self._last_load.done():
                self._last_load = executors.GALLERY.submit(self._load_contexts)

    def _load_contexts(self) -> None:
        with self._lock:
            viewers = {subscription: subscription.viewer for subscription in self._subscriptions}
        if not viewers:
            return
        with self._report_errors():
            contexts = load_viewer_contexts(set(viewers.values()))
            with self._lock:
                for subscription in self._subscriptions:
                    if subscription.viewer == viewers.get(subscription):
                        self._publish_context(subscription, contexts[subscription.viewer])

    def _publish_context(self, subscription: Subscription, context: ViewerContext | None) -> None:
        subscription.context = context and replace(
            context,
            collects_unknown_faces=subscription.site.learn_strangers,
            invalidated_person_revisions=self._invalidated_person_revisions,
        )
        subscription.on_update()

    @contextmanager
    def _report_errors(self) -> Iterator[None]:
        """Logs once for each run of failures. Polling goes on, since otherwise every permission would be frozen."""
        try:
            yield
        except Exception as error:
            if not self._is_failing:
                logger.warning("Open cameras cannot be updated: %s", error, exc_info=not isinstance(error, Error))
            self._is_failing = True
            connection.close()  # which otherwise stays open, as connecting costs more than a poll does


def _read_permissions(subscriptions: list[Subscription]) -> tuple[SiteSettings, dict[str | None, Viewer]]:
    """The site, and the viewer of each session whose permissions may have changed."""
    revision = get_current_revision()
    site = next((each.site for each in subscriptions if each.site.revision == revision), None) or SiteSettings.load()
    sessions = [
        (each.session_key, each.site) for each in subscriptions if each.session_key and each.viewer.is_authenticated
    ]
    # Sessions also end without a new revision, by expiring.
    doubtful = find_ended_sessions({key for key, _ in sessions}) if sessions else set()
    doubtful |= {key for key, known in sessions if known.revision != site.revision}
    return site, {key: get_session_viewer(key) for key in doubtful}
