"""One person is one face, by whichever path the photos arrive."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from skimage import data

from gallery.audience import Audience
from gallery.models import Origin, Person, SiteSettings, Visibility
from gallery.people import create_person
from gallery.review import approve_people, get_people_to_review
from recognition.api.keys import create_key
from recognition.enrolment.store import add_crops
from recognition.live.models import UnknownFaceCluster
from recognition.live.unknown_faces.clustering import enrol_cluster
from recognition.vision.crops import cut_crop
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from tests.support.galleries import (
    enrol_person,
    get_crop,
    get_crops,
    identify_name,
    render_photo,
    run_command,
    run_job,
    write_people,
)

pytestmark = pytest.mark.django_db

OWN_SAMPLES = [(0, number) for number in (0, 1, 2, 3, 4, 6, 7, 8)]  # (face, number) pairs
OTHER_SAMPLES = [(1, 0), (1, 1)]


def upload_samples(client, samples, url="/me/upload/"):
    files = [SimpleUploadedFile(f"{face}-{number}.jpg", render_photo(face, number)) for face, number in samples]
    return client.post(url, {"photos": files}, follow=True)


def write_samples(directory, samples):
    directory.mkdir(parents=True, exist_ok=True)
    for face, number in samples:
        (directory / f"{face}-{number}.jpg").write_bytes(render_photo(face, number))
    return directory.parent


def add_by_import(request, samples):
    run_command("import_people", write_samples(request.getfixturevalue("tmp_path") / "Ada", samples))


def add_by_admin_upload(request, samples):
    person = create_person("Ada", origin=Origin.ADMIN)
    upload_samples(request.getfixturevalue("admin_client"), samples, f"/manage/people/{person.pk}/upload/")


def add_by_api(request, samples):
    client = Client(headers={"x-api-key": str(create_key("Tests", created_by=None))})
    for sample in samples:
        file = SimpleUploadedFile("image.jpg", render_photo(*sample))
        assert client.post("/api/v1/recognition/faces?subject=Ada", {"file": file}).status_code == 201


def add_by_naming_stranger(request, samples):
    SiteSettings.objects.update_or_create(pk=1, defaults={"learn_strangers": True})
    stranger = UnknownFaceCluster.objects.create()
    for each in (get_crop(*sample) for sample in samples):
        stranger.crops.create(jpeg=each.jpeg, landmarks=each.landmarks.tolist(), eye_distance=each.eye_distance)
    enrol_cluster(stranger.pk, "Ada", Visibility.PRIVATE)


def create_two_records(samples):
    """The last two samples belong to a second record. Returns that, and the first."""
    source, target = (create_person(name, origin=Origin.API) for name in ("Other", "Ada"))
    add_crops(source, [get_crop(*sample) for sample in samples[-2:]])
    add_crops(target, [get_crop(*sample) for sample in samples[:-2]])
    approve_people([source.pk, target.pk])
    return source, target


def add_by_merge(request, samples):
    source, target = create_two_records(samples)
    request.getfixturevalue("admin_client").post(f"/manage/people/{source.pk}/merge/", {"target": target.pk})


def add_by_move(request, samples):
    source, target = create_two_records(samples)
    fields = {"target": target.pk, "photo": list(source.photos.values_list("pk", flat=True))}
    request.getfixturevalue("admin_client").post(f"/manage/people/{source.pk}/photos/move/", fields)


def add_by_api_merge(request, samples):
    create_two_records(samples)
    client = Client(headers={"x-api-key": str(create_key("Tests", created_by=None))})
    client.put("/api/v1/recognition/subjects/Other", {"subject": "Ada"}, content_type="application/json")


PATHS = [
    add_by_import,
    add_by_admin_upload,
    add_by_api,
    add_by_naming_stranger,
    add_by_merge,
    add_by_move,
    add_by_api_merge,
]


@pytest.mark.parametrize("add_samples", PATHS)
def test_minority_face_is_quarantined(request, add_samples):
    add_samples(request, OWN_SAMPLES + OTHER_SAMPLES)
    ada = Person.objects.get(name="Ada")
    assert (ada.photos.count(), ada.photos.filter(is_quarantined=True).count()) == (10, 2)
    assert [identify_name(0), identify_name(1)] == ["Ada", None]
    assert list(get_people_to_review()) == [ada]


@pytest.mark.parametrize("add_samples", PATHS)
def test_one_face_is_accepted(request, add_samples):
    add_samples(request, OWN_SAMPLES)
    assert Person.objects.get(name="Ada").photos.count() == len(OWN_SAMPLES)
    assert not get_people_to_review().exists()


def test_two_faces_without_majority_are_both_quarantined():
    add_crops(create_person("Ada", origin=Origin.ADMIN), get_crops(0) + get_crops(1))
    assert [identify_name(0), identify_name(1)] == [None, None]


def test_quarantine_outlasts_retraining_until_approval():
    ada = create_person("Ada", origin=Origin.ADMIN)
    add_crops(ada, get_crops(0) + get_crops(1, range(3)))
    run_job()
    assert identify_name(1) is None
    approve_people([ada.pk])
    assert identify_name(1) == "Ada"


def test_object_mistaken_for_face_is_quarantined():
    landmarks = get_crop(0, 0).landmarks + 100
    false_detection = cut_crop(Frame.from_pixels(data.coffee()), Face.from_landmarks(landmarks))
    saved = add_crops(create_person("Ada", origin=Origin.ADMIN), [*get_crops(0), false_detection])
    assert [each.is_quarantined for each in saved] == [False] * 5 + [True]


def test_pixel_descriptor_does_not_decide_consistency():
    run_job(descriptor="pixels")
    for face in range(5):
        saved = add_crops(create_person("Ada", origin=Origin.ADMIN), get_crops(face, range(10)))
        assert not any(each.review_reason == "inconsistent" for each in saved)


def test_newcomer_is_told_which_uploads_are_doubted(make_member, create_client_for):
    client = create_client_for(make_member(approved=False))
    response = upload_samples(client, [*OWN_SAMPLES[:4], (1, 0), (2, 0)])
    assert "Added 4 photos." in response.text
    assert [name for name, _ in response.context["quarantined_files"]] == ["1-0.jpg", "2-0.jpg"]
    assert client.get("/me/").text.count(">Waiting</span>") == 2


def test_newcomer_cannot_tell_whether_hidden_person_is_enrolled(make_member, create_client_for):
    enrol_person("Shy", 0, Visibility.PRIVATE)
    observations = []
    for face in (0, 1):
        client = create_client_for(make_member(approved=False))
        responses = [upload_samples(client, [(each, 6), (each, 7)]) for each in (face, 2)]
        page = client.get("/me/").text
        assert "Shy" not in page
        observations.append(([each.context.get("doubted") for each in responses], page.count("notice")))
    assert observations[0] == observations[1]


def test_import_lists_doubted_files(tmp_path):
    output = run_command("import_people", write_samples(tmp_path / "Ada", OWN_SAMPLES + OTHER_SAMPLES))
    held_lines = [line.partition(": ")[0] for line in output.splitlines() if line.startswith("Held back")]
    assert held_lines == [f"Held back {tmp_path / 'Ada' / name}" for name in ("1-0.jpg", "1-1.jpg")]


def test_import_skips_directory_of_different_portraits(tmp_path):
    output = run_command("import_people", write_samples(tmp_path / "Staff", [(face, 0) for face in range(20)]))
    assert "seem to show different people" in output
    assert not Person.objects.exists()


def test_import_skips_directory_of_studio_portraits(tmp_path, research_directory):
    (tmp_path / "Staff").mkdir()
    for path in sorted((research_directory / "faces/eval/london").glob("*/*_03.*"))[:20]:
        (tmp_path / "Staff" / path.name).symlink_to(path)
    assert "seem to show different people" in run_command("import_people", tmp_path)


def test_import_accepts_photos_from_different_days(tmp_path, research_directory):
    for directory in sorted((research_directory / "faces/eval/ar").iterdir())[:5]:
        (tmp_path / directory.name).mkdir()
        for path in sorted(directory.iterdir()):
            if path.stem[-2:] in ("01", "02", "08", "09"):  # two photos on each day, two weeks apart
                (tmp_path / directory.name / path.name).symlink_to(path)
    assert "Added 20 photos and 5 new people" in run_command("import_people", tmp_path)
    assert not get_people_to_review().exists()


@pytest.mark.parametrize("numbers", [[0], range(5)])
@pytest.mark.parametrize("is_first_public", [True, False])
def test_import_keeps_namesakes_apart(tmp_path, is_first_public, numbers):
    imports = [
        [write_people(tmp_path / str(face), {"John Smith": face}, numbers), *(["--public"] if is_public else [])]
        for face, is_public in [(1, is_first_public), (2, not is_first_public)]
    ]
    outputs = [run_command("import_people", *arguments) for arguments in imports * 2]
    assert "beside another person of that name" in outputs[1]
    people = Person.objects.order_by("pk")
    assert [person.photos.count() for person in people] == [len(numbers)] * 2
    assert [identify_name(face, Audience.PUBLIC) is not None for face in (1, 2)] == [
        is_first_public,
        not is_first_public,
    ]


@pytest.mark.parametrize("options", [[], ["--public"]])
def test_import_adds_new_directory_to_namesake_with_same_face(tmp_path, options):
    for face in (1, 2):
        run_command("import_people", write_people(tmp_path / str(face), {"John Smith": face}), "--public")
    run_command("import_people", write_people(tmp_path / "later", {"John Smith": 2}, range(6, 10)), *options)
    assert [person.photos.count() for person in Person.objects.order_by("pk")] == [5, 9]


def test_import_reports_two_directories_of_one_face(tmp_path):
    write_people(tmp_path, {"Ada Chen": 0, "Ben": 1})
    output = run_command("import_people", write_people(tmp_path, {"Chen, Ada": 0}, range(6, 10)))
    assert [line.partition(".")[0] for line in output.splitlines() if "looks like" in line] == [
        "Ada Chen looks like Chen, Ada"
    ]
