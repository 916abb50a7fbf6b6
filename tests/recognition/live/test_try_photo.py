import base64
import io

from PIL import ExifTags, Image

from gallery.models import Photo, Visibility
from gallery.people import set_visibility
from tests.support.faces import encode_jpeg, render_scene
from tests.support.socket_client import get_face_names


def try_photo(client, content):
    return client.post("/live/photo/", {"photo": io.BytesIO(content)})


def test_a_photo_is_matched_against_what_the_viewer_may_see(client, member, member_client, ada, ben):
    ada.enrol(member)
    photo = encode_jpeg(render_scene(ada.photos[5], ben.photos[5]))
    assert get_face_names(try_photo(client, photo).json()) == ["Ada", None]
    set_visibility(member, Visibility.PRIVATE)
    hidden = try_photo(client, photo).json()
    assert [(face["name"], face["certainty"]) for face in hidden["faces"]] == [(None, 0), (None, 0)]
    assert get_face_names(try_photo(member_client, photo).json()) == ["Ada", None]
    assert Photo.objects.count() == 5


def test_the_preview_is_upright_like_the_boxes(client, db, ada):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(render_scene(ada.photos[0])).rotate(90, expand=True).save(file := io.BytesIO(), "JPEG", exif=exif)
    result = try_photo(client, file.getvalue()).json()
    assert Image.open(io.BytesIO(base64.b64decode(result["preview"]))).size == (640, 480)
    assert (result["width"], result["height"], len(result["faces"])) == (640, 480, 1)


def test_bad_uploads_get_a_reason(client, db):
    assert client.post("/live/photo/").json() == {"error": "Choose a photo."}
    reply = try_photo(client, b"a shopping list")
    assert reply.status_code == 400
    assert "not a photo" in reply.json()["error"]


def test_photos_are_rate_limited(client, db, monkeypatch):
    monkeypatch.setattr("recognition.live.views.PHOTO_RATE", "2/d")
    assert [try_photo(client, b"x").status_code for _ in range(3)] == [400, 400, 429]
