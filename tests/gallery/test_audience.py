import pytest
from django.contrib.auth.models import AnonymousUser

from gallery.audience import Audience, get_audience, get_audiences
from gallery.models import Person, SiteSettings, Visibility


def test_a_member_is_an_approved_person(make_member):
    assert get_audience(AnonymousUser()) == Audience.PUBLIC
    assert get_audience(make_member(approved=False).user) == Audience.PUBLIC
    assert get_audience(make_member().user) == Audience.MEMBERS
    assert get_audience(make_member(admin=True).user) == Audience.ADMINS


def test_each_audience_sees_only_approved_people_who_chose_it(make_member):
    for visibility in Visibility:
        make_member(visibility.value, visibility)
        make_member("waiting", visibility, approved=False)

    seen_by = [(each.name, get_audiences(each.approved, each.visibility, each.origin)) for each in Person.objects.all()]
    assert [{name for name, circles in seen_by if audience in circles} for audience in Audience] == [
        {"public"},
        {"public", "members"},
        {"public", "members", "private"},
        {"public"},
    ]


@pytest.mark.parametrize("change", ["sign out", "password", "deactivate"])
def test_a_change_of_rights_raises_the_revision(member, member_client, change):
    before = SiteSettings.load().revision
    if change == "sign out":
        member_client.post("/logout/")
    elif change == "password":
        member.user.set_password("another one")
        member.user.save()
    else:
        member.user.is_active = False
        member.user.save()
    assert SiteSettings.load().revision > before
