"""The live page, and trying a photo in place of the camera."""

import cv2
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from gallery.models import Photo, SiteSettings
from gallery.queries import parse_integers
from gallery.rate_limits import is_rate_limited
from recognition.decoding import BUSY_HEADERS, BUSY_MESSAGE, read_uploaded_image
from recognition.live.models import RETENTION_PERIOD
from recognition.live.protocol import Reply, encode_image, encode_stage_images
from recognition.live.viewers import get_viewer, load_viewer_contexts
from recognition.media.budget import BudgetExhaustedError
from recognition.media.errors import InvalidMediaError
from recognition.media.images import MAX_FILE_BYTES
from recognition.runtime import get_runtime
from recognition.vision.debug_stages import render_face_stages
from recognition.vision.frames import Frame
from recognition.vision.pipeline import identify_photo
from recognition.vision.results import FaceResult, get_face_limit_fields

PHOTO_RATE = "60/m"
PREVIEW_SIDE = 1280


@require_safe
def show_live_page(request: HttpRequest) -> HttpResponse:
    viewer = get_viewer(request.user)
    if not viewer.can_view_live(SiteSettings.load()):
        return redirect_to_login(request.path)
    context = {
        "viewer": viewer,
        "is_enrolled": viewer.person_id and Photo.objects.filter(person=viewer.person_id).exists(),
        "eigenfaces": get_runtime().model.eigenface_renderer.eigenface_count,
        "retention_days": RETENTION_PERIOD.days,
        "max_photo_bytes": MAX_FILE_BYTES,
    }
    return render(request, "live/live.html", context)


@require_POST
def identify_uploaded_photo(request: HttpRequest) -> HttpResponse:
    viewer = get_viewer(request.user)
    if not viewer.can_view_live(SiteSettings.load()):
        return JsonResponse({"error": "Sign in to try a photo."}, status=403)
    if is_rate_limited(request, "try_photo", PHOTO_RATE):
        return JsonResponse({"error": "That is a lot of photos. Wait a minute and try again."}, status=429)
    try:
        frame = read_uploaded_image(request.FILES["photo"]).frame  # type: ignore[arg-type]
    except KeyError:
        return JsonResponse({"error": "Choose a photo."}, status=400)
    except InvalidMediaError as error:
        return JsonResponse({"error": str(error)}, status=400)
    except BudgetExhaustedError:
        return JsonResponse({"error": BUSY_MESSAGE}, status=503, headers=BUSY_HEADERS)
    viewer_context = load_viewer_contexts([viewer])[viewer]
    face_results = identify_photo(frame, get_runtime().detector, viewer_context.matcher)
    faces = [face_result.as_json(viewer_context.names) for face_result in face_results]
    result = {"width": frame.width, "height": frame.height, "faces": faces, "preview": _preview(frame)}
    result |= get_face_limit_fields(faces)
    if eigenface_counts := parse_integers(request.POST.getlist("eigenfaces")):
        result["stages"] = _encode_stages(frame, face_results, eigenface_counts[-1])
    return JsonResponse(result)


def _encode_stages(frame: Frame, face_results: list[FaceResult], eigenface_count: int) -> Reply:
    faces = [face_result.face for face_result in face_results]
    normalised, reconstruction = render_face_stages(
        frame, faces, get_runtime().model.eigenface_renderer, eigenface_count
    )
    return encode_stage_images(normalised=normalised, reconstruction=reconstruction)


def _preview(frame: Frame) -> str:
    """The photo as it was read, since browsers cannot show every format that we accept."""
    scale = min(1, PREVIEW_SIDE / max(frame.width, frame.height))
    size = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
    return encode_image(cv2.resize(frame.pixels, size, interpolation=cv2.INTER_AREA), ".jpg")
