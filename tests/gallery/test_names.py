import unicodedata

import pytest
from django.utils.html import escape

from gallery.errors import OperationRejectedError
from gallery.models import Origin
from gallery.names import clean_name
from gallery.people import create_person
from gallery.queries import search_people

AWKWARD = ["Zoë O'Brien-李", '<img src=x onerror="alert(1)">', "مریم\u200cالسادات", "=1+1", "a  b", "100%_"]


@pytest.mark.parametrize("name", AWKWARD)
def test_names_survive_unchanged_and_stay_text(name, admin_client, make_member, create_client_for):
    person = make_member(name, approved=False)
    admin_client.post(f"/manage/people/{person.pk}/reset-link/")
    own_pages = [create_client_for(person).get("/me/")]
    paths = ["people/", "review/", "audit/", f"people/{person.pk}/", f"people/{person.pk}/erase/"]

    assert person.name == name
    for page in own_pages + [admin_client.get(f"/manage/{path}") for path in paths]:
        assert escape(name) in page.text
        assert "<img src=x" not in page.text


def test_decomposed_names_are_composed():
    assert clean_name(unicodedata.normalize("NFD", " Zoë ")) == "Zoë"


@pytest.mark.parametrize("text", ["", " ", "\u200b", "a\nb", "\x1b[2Jb", "a\0", "a\u202eb", "a\udc80", "x" * 151])
def test_what_is_not_a_name_is_refused(text):
    with pytest.raises(OperationRejectedError):
        clean_name(text)


@pytest.mark.parametrize(("query", "found"), [("ZOE", 2), ("李 zoë", 2), ("%", 0), ("\0", 3), ("öth", 1)])
def test_search_ignores_case_and_accents_and_finds_namesakes(db, query, found):
    for name in ("Zoë O'Brien-李", "Zoë O'Brien-李", "Other"):
        create_person(name, origin=Origin.IMPORT)
    assert search_people(query).count() == found


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("soren", "Søren"),
        ("lukasz", "Łukasz"),
        ("dang", "Đặng"),
        ("SØREN", "Soren"),
        ("thordis", "Þórdís"),
        ("yildiz", "Yıldız"),
        ("aegir", "Ægir"),
        ("eliyev", "Əliyev"),
        ("o'brien", "O’Brien"),
        ("obrien", "O'Brien"),
        ("anne-marie", "Anne\u2011Marie"),
        ("李", "李"),
    ],
)
def test_search_matches_ascii_spellings(db, query, name):
    expected = create_person(name, origin=Origin.IMPORT)
    create_person("Lisa", origin=Origin.IMPORT)
    assert list(search_people(query)) == [expected]


def test_a_file_name_in_an_old_encoding_is_refused_for_that():
    with pytest.raises(OperationRejectedError, match="UTF-8"):
        clean_name(b"Ren\xe9e".decode(errors="surrogateescape"))
