from gallery import review
from gallery.models import Person, Photo, ReviewReason, SiteSettings
from gallery.templatetags.review_reasons import DESCRIPTIONS


def decide(client, verdict, *people, revision=None, **fields):
    seen = revision or SiteSettings.load().revision
    form = {"verdict": verdict, "person": [person.pk for person in people], "revision": seen, **fields}
    return client.post("/manage/review/decide/", form, follow=True)


def test_several_people_are_approved_at_once(admin_client, make_member):
    first, second, third = (make_member(approved=False) for _ in range(3))
    decide(admin_client, "approve", first, second)
    assert list(review.get_people_to_review()) == [third]


def test_approval_does_not_cover_photos_added_after_the_page_was_shown(admin_client, make_member, add_random_photos):
    person = make_member(approved=False)
    shown = admin_client.get("/manage/review/").context["revision"]
    add_random_photos(person)
    assert "changed while you were looking" in decide(admin_client, "approve", person, revision=shown).text
    assert list(review.get_people_to_review()) == [person]


def test_rejection_asks_first_erases_the_new_and_spares_the_approved(
    admin_client, make_member, member, add_random_photos
):
    newcomer = make_member("New", approved=False)
    add_random_photos(newcomer)
    kept = add_random_photos(member)
    add_random_photos(member, review_reason=ReviewReason.OUTLIER, is_quarantined=True)

    decide(admin_client, "reject", newcomer, member)
    assert Photo.objects.count() == 6
    decide(admin_client, "reject", newcomer, member, confirmed="yes")
    assert set(Photo.objects.all()) == set(kept)
    assert not Person.objects.filter(name="New").exists()


def test_a_photo_that_an_admin_kept_is_released_and_marked_as_reviewed(admin_client, member, add_random_photos):
    (photo,) = add_random_photos(member, 1, review_reason=ReviewReason.OUTLIER, is_quarantined=True)
    decide(admin_client, "approve", member)
    photo.refresh_from_db()
    assert (photo.is_quarantined, photo.is_reviewed) == (False, True)
    assert not review.get_people_to_review().exists()


def test_a_lookalike_is_linked_and_left_out_of_the_one_click_approval(
    admin_client, member, make_member, add_random_photos
):
    plain, lookalike = make_member(approved=False), make_member(approved=False)
    add_random_photos(plain)
    add_random_photos(lookalike)
    review.mark_for_review(lookalike.pk, ReviewReason.LOOKALIKE, member.pk)

    page = admin_client.get("/manage/review/")
    assert f'href="{member.get_absolute_url()}"' in page.text
    assert page.context["clear_person_ids"] == [plain.pk]


def test_the_lookalike_is_offered_first_for_a_merge(admin_client, member, make_member):
    last_by_name = make_member("Zoë")
    review.mark_for_review(member.pk, ReviewReason.LOOKALIKE, last_by_name.pk)
    assert admin_client.get(f"/manage/people/{member.pk}/merge/").context["page"][0] == last_by_name


def test_every_review_reason_has_a_description():
    assert DESCRIPTIONS.keys() == set(ReviewReason)
