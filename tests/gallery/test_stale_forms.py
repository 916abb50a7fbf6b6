import pytest

from gallery import people
from gallery.models import AuditEntry, Origin, Person, SiteSettings
from tests.support.html_forms import parse_form, post_form

SETTINGS_PAGE = "/manage/settings/"


def get_messages(response):
    return [str(message) for message in response.context["messages"]]


@pytest.mark.parametrize(
    ("submitted", "concurrent", "expected", "expected_message"),
    [
        ({"name": "Marie"}, {}, ("Marie", "public"), "Saved."),
        ({"name": "Marie"}, {"name": "Marie"}, ("Marie", "public"), "Saved."),
        ({"name": "Marie"}, {"visibility": "private"}, ("Marie", "private"), "keeps its newer value"),
        ({}, {"visibility": "private"}, ("Mary", "private"), "keeps its newer value"),
        ({"visibility": "members"}, {"visibility": "private"}, ("Mary", "private"), "was not saved"),
        ({"name": "Marie", "visibility": "private"}, {"name": "May"}, ("May", "private"), "was not saved"),
    ],
)
def test_person_form_merges_three_ways(admin_client, submitted, concurrent, expected, expected_message):
    person = people.create_person("Mary", origin=Origin.IMPORT, visibility="public")
    fields = parse_form(admin_client.get(person.get_absolute_url())) | submitted
    people.set_details(person, **concurrent)
    response = post_form(admin_client, person.get_absolute_url(), fields, follow=True)
    person.refresh_from_db()
    assert (person.name, person.visibility) == expected
    assert expected_message in get_messages(response)[0]
    assert ("Saved." in get_messages(response)) == (expected_message == "Saved.")


def test_baseline_survives_a_validation_error(admin_client):
    person = people.create_person("Mary", origin=Origin.IMPORT, visibility="public")
    fields = parse_form(admin_client.get(person.get_absolute_url()))
    people.set_visibility(person, "private")
    invalid_page = post_form(admin_client, person.get_absolute_url(), fields | {"name": " "}, follow=True)
    post_form(admin_client, person.get_absolute_url(), parse_form(invalid_page) | {"name": "Marie"})
    assert Person.objects.get(name="Marie").visibility == "private"


@pytest.mark.parametrize("baseline", ["{", "[1]"])
def test_malformed_baseline_saves_nothing(member_client, baseline):
    assert member_client.post("/me/", {"visibility": "members", "baseline": baseline}).context["form"].errors
    assert Person.objects.get().visibility == "public"


def test_settings_form_applies_and_logs_only_the_edited_setting(admin_client):
    SiteSettings.objects.update(learn_strangers=True, signup_mode="open")
    fields = parse_form(admin_client.get(SETTINGS_PAGE))
    SiteSettings.objects.update(
        learn_strangers=False, visitors_may_watch=False, signup_mode="invitation", stranger_rate=0.001
    )
    post_form(admin_client, SETTINGS_PAGE, fields | {"require_approval": None})
    values = SiteSettings.objects.values_list(
        "learn_strangers", "visitors_may_watch", "signup_mode", "stranger_rate", "require_approval"
    )
    assert values.get() == (False, False, "invitation", 0.001, False)
    assert AuditEntry.objects.count() == 1


@pytest.mark.parametrize("operation", ["erase", "merge"])
def test_irreversible_action_refuses_a_modified_person(
    admin_client, member, imported_person, add_random_photos, operation
):
    path = f"/manage/people/{imported_person.pk}/{operation}/"
    fields = parse_form(admin_client.get(path)) | {"target": member.pk}
    add_random_photos(imported_person)
    page = post_form(admin_client, path, fields, follow=True)
    assert "Please look again" in page.text
    assert Person.objects.filter(pk=imported_person.pk).exists()
    post_form(admin_client, path, parse_form(page) | {"target": member.pk})
    assert not Person.objects.filter(pk=imported_person.pk).exists()
