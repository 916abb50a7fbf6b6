"""Who is looking, and what of the gallery they may see."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

from gallery.audience import Audience, get_audience, get_person
from gallery.models import Erasure, Person, SiteSettings
from recognition.runtime import get_runtime
from recognition.vision.matching import Matcher


@dataclass(frozen=True)
class Viewer:
    is_authenticated: bool = False
    audience: Audience = Audience.PUBLIC
    person_id: int | None = None

    def can_view_live(self, site: SiteSettings) -> bool:
        return self.is_authenticated or site.visitors_may_watch


@dataclass(frozen=True)
class ViewerContext:
    """The gallery as one viewer may see it, at one revision."""

    revision: int
    matcher: Matcher
    names: Mapping[int, str]  # of hidden people too, whom `matcher` never returns
    collects_unknown_faces: bool = False
    # People who changed while a newer context was slow to load, each with the revision of the change.
    invalidated_person_revisions: Mapping[int, int] = field(default_factory=dict)

    def is_invalidated(self, person_id: int | None) -> bool:
        """Whether the person was erased or changed after `revision`, so that their name must not be shown."""
        return person_id is not None and self.invalidated_person_revisions.get(person_id, 0) > self.revision


def get_viewer(user: User | AnonymousUser) -> Viewer:
    person = get_person(user)
    return Viewer(user.is_active, get_audience(user), person.pk if person else None)


def get_session_viewer(session_key: str | None) -> Viewer:
    # Through Django's own check, which ends a session when the password has changed.
    request = HttpRequest()
    request.session = SessionStore(session_key)
    return get_viewer(get_user(request))


def find_ended_sessions(session_keys: set[str]) -> set[str]:
    current = Session.objects.filter(pk__in=session_keys, expire_date__gt=timezone.now())
    return session_keys - set(current.values_list("pk", flat=True))


def load_viewer_contexts(viewers: Collection[Viewer]) -> dict[Viewer, ViewerContext]:
    """Takes milliseconds as a rule, but seconds when a large gallery gets a new version."""
    snapshot = get_runtime().gallery_cache.refresh_snapshot()
    matchers = {viewer: snapshot.get_matcher(viewer.audience, viewer.person_id) for viewer in viewers}
    return {viewer: ViewerContext(snapshot.revision, matcher, snapshot.names) for viewer, matcher in matchers.items()}


def get_changed_person_revisions(revision: int) -> dict[int, int]:
    """The revision at which each was last changed or erased."""
    changed = Person.objects.filter(revision__gt=revision).values_list("pk", "revision")
    erased = Erasure.objects.filter(revision__gt=revision).values_list("person_id", "revision")
    return dict([*changed, *erased])
