import io
import uuid
from urllib.parse import quote

import pytest

from gallery.audience import Audience
from gallery.models import Origin, Person, Photo, Visibility
from gallery.people import merge_records, set_visibility
from gallery.review import approve_people, get_people_to_review
from tests.support.galleries import enrol_person, identify_name, render_group_photo, render_photo


@pytest.mark.parametrize("slash", ["", "/"])
@pytest.mark.parametrize("name", ["Zoë O'Brien-李", "AC/DC", "<img onerror=…>", "50% ?#"])
def test_a_subject_is_added_renamed_and_deleted(api, name, slash):
    added = api("POST", f"/subjects{slash}", json={"subject": "Ada"})
    assert (added.status_code, added.json()) == (201, {"subject": "Ada"})
    assert api.get_error("POST", "/subjects", json={"subject": "Ada"}) == (400, 43)
    assert api("PUT", f"/subjects/Ada{slash}", json={"subject": name}).json() == {"updated": True}
    assert api("GET", f"/subjects{slash}").json() == {"subjects": [name]}
    assert api("DELETE", f"/subjects/{quote(name)}{slash}").json() == {"subject": name}
    assert api.get_error("DELETE", f"/subjects/{quote(name)}") == (404, 42)


def test_renaming_to_an_existing_subject_merges(api):
    api.add_examples("Ada", 0, count=2)
    api.add_examples("Ada L.", 0, count=1)
    assert api("PUT", "/subjects/Ada", json={"subject": "Ada"}).json() == {"updated": False}
    assert api("PUT", "/subjects/Ada", json={"subject": "Ada L."}).json() == {"updated": True}
    assert (Person.objects.get().name, Photo.objects.count()) == ("Ada L.", 3)


def test_subject_names_ignore_case(api):
    api.add_examples("Zoë", 0, count=1)
    assert api("POST", "/faces?subject=ZOË", image=render_photo(0, 1)).json()["subject"] == "Zoë"
    assert api.get_error("POST", "/subjects", json={"subject": "zoë"}) == (400, 43)
    assert api("POST", "/subjects", json={"subject": "Zoe"}).status_code == 201
    assert api("GET", "/faces?subject=zoË").json()["total_elements"] == 2
    assert api("PUT", "/subjects/zoë", json={"subject": "ZOË"}).json() == {"updated": True}
    assert api("GET", "/subjects").json() == {"subjects": ["ZOË", "Zoe"]}
    assert api("PUT", "/subjects/zoe", json={"subject": "zoë"}).json() == {"updated": True}
    assert api("DELETE", "/faces?subject=zoë").json() == {"deleted": 2}
    assert api("DELETE", "/subjects/zoë").json() == {"subject": "ZOË"}
    assert not Person.objects.exists()


def test_stored_subjects_that_differ_only_by_case_stay_distinct(api):
    first, second = enrol_person("Ada", 0, origin=Origin.API), enrol_person("ada", 1, origin=Origin.API)
    assert api("POST", "/faces?subject=ada", image=render_photo(1)).status_code == 201
    for method, path in [("DELETE", "/subjects/ADA"), ("DELETE", "/faces?subject=ADA"), ("GET", "/faces?subject=ADA")]:
        assert api.get_error(method, path) == (400, 26)
    assert "Ada, ada" in api("POST", "/faces?subject=ADA", image=render_photo(0)).json()["message"]
    assert api("PUT", "/subjects/Ada", json={"subject": "ADA"}).json() == {"updated": True}
    assert (first.photos.count(), second.photos.count()) == (5, 6)
    assert api("DELETE", "/subjects/ada").json() == {"subject": "ada"}
    assert api("GET", "/subjects").json() == {"subjects": ["ADA"]}


def test_parameters_are_read_from_form_fields(api):
    def post_form(path, image, **fields):
        return api.client.post(f"/api/v1/recognition{path}", {"file": io.BytesIO(image), **fields}).json()

    def delete_form(path):
        form = {"data": "subject=Ada", "content_type": "application/x-www-form-urlencoded"}
        return api.client.delete(f"/api/v1/recognition{path}", **form).json()

    assert post_form("/faces", render_photo(0), subject="Ada")["subject"] == "Ada"
    assert post_form("/faces?subject=Ben", render_photo(1), subject="Ada")["subject"] == "Ben"
    [face] = post_form("/recognize", render_group_photo(0, 1), limit=1, prediction_count=2)["result"]
    assert len(face["subjects"]) == 2
    assert delete_form("/subjects")["code"] == 26
    assert delete_form("/faces") == {"deleted": 1}


def test_an_option_after_a_second_question_mark_is_not_part_of_the_subject(api):
    assert api("POST", "/faces?subject=Ada?det_prob_threshold=0.8", image=render_photo(0)).json()["subject"] == "Ada"


def test_examples_are_listed_in_pages(api):
    ids = api.add_examples("Ada", 0, count=3)
    api.add_examples("Ben", 1, count=1)
    assert api("GET", "/faces?page=1&size=2&subject=Ada").json() == {
        "faces": [{"image_id": ids[2], "subject": "Ada"}],
        "page_number": 1,
        "page_size": 2,
        "total_pages": 2,
        "total_elements": 3,
    }
    assert len(api("GET", "/faces/").json()["faces"]) == 4
    assert api("GET", "/faces?page=1000000000&size=1000000000").json()["faces"] == []


def test_examples_are_fetched_and_deleted(api):
    ids = api.add_examples("Ada", 0, count=4)
    image = api("GET", f"/faces/{ids[0]}/img")
    assert (image["Content-Type"], image.content) == ("image/jpeg", Photo.objects.get(pk=ids[0]).jpeg)
    assert api("DELETE", f"/faces/{ids[0]}").json() == {"image_id": ids[0], "subject": "Ada"}
    assert api.get_error("DELETE", f"/faces/{ids[0]}") == api.get_error("GET", "/faces/nonsense/img") == (404, 44)
    assert api("POST", "/faces/delete", json=ids[:2]).json() == [{"image_id": ids[1], "subject": "Ada"}]
    assert api("DELETE", "/faces?subject=Ada").json() == {"deleted": 2}
    assert (api.find_nearest_subjects(0), api("GET", "/subjects").json()) == ([], {"subjects": ["Ada"]})


@pytest.mark.parametrize("path", ["/faces?subject=", "/faces?subject=%20", "/faces", "/subjects?subject=Ben"])
def test_a_slip_does_not_wipe_the_gallery(api, path):
    api.add_examples("Ada", 0, count=1)
    assert api.get_error("DELETE", path)[0] == 400
    assert Photo.objects.count() == 1


def test_an_unknown_path_is_answered_in_json(api):
    assert api.get_error("POST", "/detect") == api.get_error("DELETE", "/subjects/a%0Ab") == (404, 0)


def test_a_key_cannot_reach_anyone_else(api):
    grace = enrol_person("Grace", 0, origin=Origin.IMPORT)
    theirs = str(grace.photos.first().pk)
    assert api("GET", "/subjects").json() == {"subjects": []}
    assert api("GET", "/faces?subject=Grace").json()["total_elements"] == 0
    assert api.get_error("GET", f"/faces/{theirs}/img") == api.get_error("DELETE", f"/faces/{theirs}") == (404, 44)
    assert api.get_error("POST", f"/faces/{theirs}/verify", image=render_photo(0)) == (404, 44)
    assert api("POST", "/faces/delete", json=[theirs, str(uuid.uuid4())]).json() == []
    assert api("DELETE", "/faces?subject=Grace").json() == {"deleted": 0}
    assert api.get_error("DELETE", "/subjects/Grace") == (404, 42)
    assert api.get_error("PUT", "/subjects/Grace", json={"subject": "X"}) == (404, 42)
    api.add_examples("Grace", 1, count=1)
    api.add_examples("Ben", 2, count=1)
    api("PUT", "/subjects/Ben", json={"subject": "Grace"})
    assert api("DELETE", "/subjects").json() == {"deleted": 1}
    assert (list(Person.objects.all()), grace.photos.count()) == ([grace], 5)


def test_a_subject_merged_with_a_member_leaves_the_keys_reach(api, member):
    [example] = api.add_examples("Door", 0, count=1)
    merge_records(member, Person.objects.get(name="Door"))
    assert api.get_error("GET", f"/faces/{example}/img") == (404, 44)
    assert api.find_nearest_subjects(0) == []


@pytest.mark.parametrize("visibility", [Visibility.PRIVATE, Visibility.MEMBERS])
def test_an_example_of_someone_hidden_from_the_key_waits_for_review(api, visibility):
    enrol_person("Shy", 0, visibility, Origin.SELF)
    reply = api("POST", "/faces?subject=Alias", image=render_photo(0, 6))
    assert api.find_nearest_subjects(0) == []
    assert (reply.status_code, "reviewed" in reply.json()["message"], "Shy" in reply.text) == (201, True, False)
    approve_people([get_people_to_review().get().pk])
    assert api("POST", "/faces?subject=Alias", image=render_photo(0, 7)).json().keys() == {"image_id", "subject"}
    assert api.find_nearest_subjects(0)[0]["subject"] == "Alias"


def test_many_copies_of_a_hidden_face_all_wait(api):
    enrol_person("Shy", 0, Visibility.PRIVATE, Origin.SELF)
    for number in range(10):
        api("POST", f"/faces?subject=Alias{number}", image=render_photo(0, 6))
    assert (get_people_to_review().count(), api.find_nearest_subjects(0)) == (10, [])


def test_examples_of_people_whom_the_key_may_recognise_do_not_wait(api):
    enrol_person("Grace", 0)
    api.add_examples("Grace", 0)
    api.add_examples("Ben", 1)
    api.add_examples("Benjamin", 1)
    assert not get_people_to_review().exists()


def test_a_subject_made_public_does_not_show_a_hidden_one(api):
    api.add_examples("Shy", 0)
    api.add_examples("Ben", 1)
    set_visibility(Person.objects.get(name="Ben"), Visibility.PUBLIC)
    api("POST", "/faces?subject=Ben", image=render_photo(0))
    assert [identify_name(0, Audience.PUBLIC), identify_name(1, Audience.PUBLIC)] == [None, "Ben"]
