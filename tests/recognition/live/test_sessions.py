"""The sessions and the subscription, used without a socket or an event loop."""

from dataclasses import replace

import pytest

from gallery.audience import Audience
from gallery.erasure import erase_people
from gallery.models import SiteSettings, Visibility
from recognition.enrolment.capture_steps import CaptureStep
from recognition.live.enrolment_session import EnrolmentSession
from recognition.live.recognition_session import RecognitionSession
from recognition.live.subscriptions import Subscription, SubscriptionPoller
from recognition.live.viewers import Viewer, load_viewer_contexts
from recognition.runtime import get_runtime
from recognition.vision.frames import Frame
from tests.support.faces import render_scene
from tests.support.processes import wait_until
from tests.support.socket_server import wait_until_idle


@pytest.fixture
def frame(ada, ben):
    return Frame.from_pixels(render_scene(ada.photos[5], ben.photos[5]))


def test_recognition_result_holds_no_hidden_or_invalidated_person(ada, ben, member, make_member, frame):
    ada.enrol(member)
    ben.enrol(make_member("Ben", Visibility.PRIVATE))
    session, context = RecognitionSession(get_runtime().model), load_viewer_contexts([Viewer()])[Viewer()]
    result = session.process_frame(frame, 0, context)
    assert (result.names, {face.person_id for face in result.faces}) == ({member.pk: "Ada"}, {member.pk, None})

    result = session.process_frame(
        frame, 0.1, replace(context, invalidated_person_revisions={member.pk: context.revision + 1})
    )
    assert (result.names, [(face.person_id, face.confidence) for face in result.faces]) == ({}, [(None, 0)] * 2)


def test_subscription_follows_erasure_without_event_loop(transactional_db, ada, ben, member, make_member, frame):
    ada.enrol(member)
    ben.enrol(make_member("Ben", Visibility.MEMBERS))
    session, poller = RecognitionSession(get_runtime().model), SubscriptionPoller()

    def get_names():
        context = subscription.context
        return context and sorted(session.process_frame(frame, 0, context).names.values())

    with poller.subscribe(Subscription(Viewer(audience=Audience.MEMBERS), SiteSettings.load())) as subscription:
        wait_until(lambda: get_names() == ["Ada", "Ben"])
        erase_people([member.pk])
        wait_until(lambda: get_names() == ["Ben"])
    wait_until_idle(poller)


def test_enrolment_session_commits_once_and_only_when_finished(ada, member):
    session = EnrolmentSession(get_runtime().model)
    session.skip_step(CaptureStep.LEFT)
    session.skip_step(CaptureStep.RIGHT)
    results = [session.process_frame(Frame.from_jpeg(jpeg), index / 5) for index, jpeg in enumerate(ada.enrolment_clip)]
    assert (results[-1].step, member.photos.count()) == ("done", 0)
    outcome = session.finish_capture(member.pk)
    assert session.finish_capture(member.pk) == outcome
    assert len(outcome["saved"]["photos"]) == member.photos.count() > 0
