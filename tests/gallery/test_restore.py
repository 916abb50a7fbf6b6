"""A restore does not undo the privacy decisions that the site made after the backup."""

import itertools
from datetime import timedelta

import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.db import connection, connections
from django.utils import timezone

from facesite.accounts.invitations import create_invitation, find_invitation
from facesite.backups import empty_site
from gallery.admins import get_admins, set_admin
from gallery.erasure import erase_people
from gallery.models import Origin, Person, Photo, PrivacyDecision, SiteSettings, Visibility
from gallery.people import create_person, merge_records, set_visibility, update_person
from gallery.photos import delete_photos, move_photos
from gallery.review import approve_people, suspend_person
from gallery.revisions import lock_gallery
from recognition.api.keys import create_key
from recognition.api.models import ApiKey
from tests.support.galleries import run_command, write_people
from tests.support.processes import PASSWORD, read_directory_bytes

pytestmark = pytest.mark.django_db(transaction=True)
NEW_PASSWORD = "quince-harbour-82"
STRICT_SETTINGS = {
    "stranger_rate": 1 / 1000,
    "require_approval": True,
    "signup_mode": "invitation",
    "visitors_may_watch": False,
    "learn_strangers": False,
}
LAX_SETTINGS = {
    "stranger_rate": 1 / 50,
    "require_approval": False,
    "signup_mode": "open",
    "visitors_may_watch": True,
    "learn_strangers": True,
}


@pytest.fixture
def create_backup(tmp_path, monkeypatch):
    # Django's test case refuses to connect to any other alias that is in `connections`.
    monkeypatch.setattr(type(connections), "__contains__", lambda self, alias: alias == "default", raising=False)
    files = (tmp_path / f"{number}.backup" for number in itertools.count())

    def write_backup():
        run_command("backup", file := next(files))
        return file

    return write_backup


def restore_backup(file):
    return run_command("restore", file, "--replace")


def start_other_site():
    """An empty database that hands out the same ids again."""
    empty_site()
    connection.cursor().execute("DELETE FROM sqlite_sequence")


def create_public_person(name, origin=Origin.IMPORT):
    return create_person(name, origin=origin, visibility=Visibility.PUBLIC)


def get_visibilities():
    return dict(Person.objects.values_list("name", "visibility"))


def save_settings(values):
    with lock_gallery() as site:
        vars(site).update(values)
        site.save()


def get_settings():
    return SiteSettings.objects.values(*STRICT_SETTINGS).get()


def change_password(user):
    user.set_password(NEW_PASSWORD)
    user.save()


def test_restore_repeats_erasures_and_deletions(create_backup, admin, make_member, add_random_photos, settings):
    erased = make_member("Zoë Erased")
    [erased_photo], [deleted_photo, kept_photo] = add_random_photos(erased, 1), add_random_photos(admin)
    backup = create_backup()
    erase_people([erased.pk])
    delete_photos(Photo.objects.filter(pk=deleted_photo.pk))

    assert "Reapplied" in restore_backup(backup)
    assert (list(Person.objects.all()), list(User.objects.all())) == ([admin], [admin.user])
    assert list(Photo.objects.all()) == [kept_photo]
    stored_bytes = read_directory_bytes(settings.DATA_DIR)
    traces = ["Zoë Erased".encode(), erased.user.password.encode(), erased_photo.jpeg[:32], deleted_photo.jpeg[:32]]
    assert [trace for trace in traces if trace in stored_bytes] == []


@pytest.mark.parametrize("is_approved_again", [False, True])
def test_restore_keeps_suspension(create_backup, admin, add_random_photos, is_approved_again):
    person = create_public_person("Record")
    add_random_photos(person)
    backup = create_backup()
    suspend_person(person)
    if is_approved_again:
        approve_people([person.pk])
    restore_backup(backup)
    assert set(person.photos.values_list("is_quarantined", flat=True)) == {not is_approved_again}


def test_restore_keeps_revocations_and_restrictions(create_backup, admin, make_member):
    hidden, suspended, demoted = make_member("Hidden"), make_member("Suspended"), make_member("Demoted", admin=True)
    create_key("Revoked", None)
    create_key("Kept", None)
    withdrawn_token, used_token, open_token = (create_invitation(1, 7) for _ in range(3))
    save_settings(LAX_SETTINGS)
    backup = create_backup()

    set_visibility(hidden, Visibility.PRIVATE)
    update_person(suspended, approved=False)
    set_admin(demoted.user, False)
    change_password(hidden.user)
    ApiKey.objects.get(label="Revoked").delete()
    find_invitation(withdrawn_token).delete()
    used_invitation = find_invitation(used_token)
    used_invitation.used += 1
    used_invitation.save()
    save_settings(STRICT_SETTINGS)

    for _ in range(2):  # the decisions outlast the first restore too
        assert "Reapplied 12 privacy decisions" in restore_backup(backup)
        assert get_visibilities()["Hidden"] == "private"
        assert list(Person.objects.filter(approved=False)) == [suspended]
        assert list(get_admins()) == [admin.user]
        assert authenticate(username=hidden.user.username, password=NEW_PASSWORD)
        assert list(ApiKey.objects.values_list("label", flat=True)) == ["Kept"]
        assert [bool(find_invitation(token)) for token in (withdrawn_token, used_token, open_token)] == [0, 0, 1]
        assert get_settings() == STRICT_SETTINGS


def test_restore_undoes_later_permissions_and_ignores_withdrawn_restrictions(create_backup, admin, make_member):
    widened, wavering = make_member("Widened", Visibility.PRIVATE), make_member("Wavering")
    save_settings(STRICT_SETTINGS)
    backup = create_backup()
    set_visibility(widened, Visibility.PUBLIC)
    set_admin(widened.user, True)
    set_visibility(wavering, Visibility.PRIVATE)
    set_visibility(wavering, Visibility.PUBLIC)
    save_settings(LAX_SETTINGS)

    assert "Reapplied" not in restore_backup(backup)
    assert get_visibilities() == {"Grace": "private", "Widened": "private", "Wavering": "public"}
    assert (list(get_admins()), get_settings()) == ([admin.user], STRICT_SETTINGS)


def test_public_import_after_restore_leaves_hidden_name_hidden(create_backup, admin_client, tmp_path):
    people_directory = write_people(tmp_path / "people", {"Ada": 0}, [0])
    run_command("import_people", people_directory, "--public")
    backup = create_backup()
    admin_client.post(Person.objects.get(name="Ada").get_absolute_url(), {"name": "Ada", "visibility": "private"})
    restore_backup(backup)
    run_command("import_people", people_directory, "--public")
    assert get_visibilities()["Ada"] == "private"


def test_restore_does_not_reinstate_demoted_last_admin(create_backup, admin, make_member):
    backup = create_backup()
    make_member("Successor", admin=True)
    set_admin(admin.user, False)
    assert "No admin is left" in restore_backup(backup)
    assert not get_admins().exists()


def test_restore_keeps_account_of_erased_last_admin(create_backup, admin):
    backup = create_backup()
    erase_people([admin.pk])
    restore_backup(backup)
    assert (Person.objects.count(), list(get_admins())) == (0, [admin.user])


def test_restore_repeats_merges_and_moves(create_backup, make_member, add_random_photos):
    duplicate, member = create_public_person("Duplicate", Origin.API), make_member("Member", Visibility.PRIVATE)
    erased = create_public_person("Erased")
    [merged_photo], [moved_photo, _] = add_random_photos(duplicate, 1), add_random_photos(erased)
    backup = create_backup()
    merge_records(duplicate, member)
    move_photos(Photo.objects.filter(pk=moved_photo.pk), member)
    erase_people([erased.pk])

    restore_backup(backup)
    assert get_visibilities() == {"Member": "private"}
    assert set(member.photos.all()) == set(Photo.objects.all()) == {merged_photo, moved_photo}


def test_restore_applies_decisions_of_merge_target_that_joined_later(create_backup, make_member, add_random_photos):
    hidden, erased = create_public_person("Hidden", Origin.API), create_public_person("Erased")
    [hidden_photo], [misfiled_photo] = add_random_photos(hidden, 1), add_random_photos(create_public_person("Other"), 1)
    backup = create_backup()
    merge_records(hidden, make_member("Hidden member", Visibility.PRIVATE))
    merge_records(erased, erased_member := make_member("Erased member"))
    erase_people([erased_member.pk])
    move_photos(Photo.objects.filter(pk=misfiled_photo.pk), make_member("Owner"))

    restore_backup(backup)
    assert get_visibilities() == {"Hidden": "private", "Other": "public"}
    assert Person.objects.get(name="Hidden").origin != Origin.API
    assert dict(Photo.objects.values_list("pk", "is_quarantined")) == {hidden_photo.pk: False, misfiled_photo.pk: True}


def test_decisions_outlast_restore_of_older_backup(create_backup, admin, make_member):
    older_backup = create_backup()
    erased, hidden, _ = (make_member(name) for name in ("Erased", "Hidden", "Untouched"))
    newer_backup = create_backup()
    erase_people([erased.pk])
    set_visibility(hidden, Visibility.MEMBERS)

    restore_backup(older_backup)
    restore_backup(newer_backup)
    assert get_visibilities() == {"Grace": "private", "Hidden": "members", "Untouched": "public"}


def test_restore_of_other_sites_backup_applies_nothing(create_backup, make_member):
    start_other_site()
    other_ids = [make_member(name, admin=True).pk for name in ("First", "Second")]
    save_settings(LAX_SETTINGS)
    other_backup = create_backup()

    start_other_site()
    erased, hidden = (make_member(name) for name in ("First", "Second"))
    assert [erased.pk, hidden.pk] == other_ids
    erase_people([erased.pk])
    set_visibility(hidden, Visibility.PRIVATE)
    change_password(hidden.user)
    save_settings(STRICT_SETTINGS)

    assert "Reapplied" not in restore_backup(other_backup)
    assert get_visibilities() == {"First": "public", "Second": "public"}
    assert (get_admins().count(), get_settings()) == (2, LAX_SETTINGS)


def test_erasure_of_reused_id_spares_its_earlier_holder(create_backup, admin, make_member):
    older_backup = create_backup()
    earlier_holder = make_member("Earlier")
    newer_backup = create_backup()
    start_other_site()
    restore_backup(older_backup)
    later_holder = make_member("Later")
    assert later_holder.pk == earlier_holder.pk
    erase_people([later_holder.pk])

    restore_backup(newer_backup)
    assert get_visibilities() == {"Grace": "private", "Earlier": "public"}


def test_standby_takes_later_decisions_from_newer_backup(create_backup, make_member):
    member = make_member("Ada", Visibility.PRIVATE, approved=False)
    change_password(member.user)
    PrivacyDecision.objects.update(time=timezone.now() + timedelta(days=1))  # the clock is then set back
    older_backup = create_backup()
    update_person(member, approved=True, visibility=Visibility.PUBLIC)
    member.user.set_password(PASSWORD)
    member.user.save()
    newer_backup = create_backup()

    start_other_site()
    restore_backup(older_backup)
    restore_backup(newer_backup)
    assert list(Person.objects.values_list("approved", "visibility")) == [(True, "public")]
    assert authenticate(username=member.user.username, password=PASSWORD)
