"""Install the neural descriptor's model."""

import hashlib
from collections.abc import Callable, Generator
from contextlib import closing

import huggingface_hub

from gallery.clock import get_next_timestamp
from gallery.errors import OperationRejectedError
from gallery.revisions import lock_gallery
from recognition.training.jobs import add_job
from recognition.training.leases import Lease
from recognition.training.models import ActiveModel, DescriptorComparison, DescriptorName, Job, OnnxModel
from recognition.vision.descriptors.onnx import OnnxDescriptor, build_sface_descriptor

SFACE_REPOSITORY = "opencv/face_recognition_sface"
SFACE_FILE = "face_recognition_sface_2021dec.onnx"
SFACE_SHA256 = "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"
SFACE_BYTES = 39_000_000  # rounded, for the progress bar
SFACE_LABEL = "SFace"
SFACE_TERMS = "SFace is licensed under Apache-2.0. Its makers do not say which photos it was trained on."
MAX_DOWNLOAD_BYTES = 2 * SFACE_BYTES  # a wrong response must not exhaust memory


def is_sface(onnx: bytes) -> bool:
    return hashlib.sha256(onnx).hexdigest() == SFACE_SHA256


def download_sface(on_progress: Callable[[float], None] = lambda fraction: None) -> OnnxDescriptor:
    """An exception from `on_progress`, as a cancelled job raises, closes the connection."""
    content = bytearray()
    with closing(_stream_sface()) as chunks:
        for chunk in chunks:
            content += chunk
            if len(content) > MAX_DOWNLOAD_BYTES:
                break
            on_progress(min(len(content) / SFACE_BYTES, 1))
    onnx = bytes(content)
    if not is_sface(onnx):
        raise OperationRejectedError(
            "The download is damaged: its SHA-256 is not SFace’s. Nothing was changed. Try again."
        )
    return build_sface_descriptor(onnx)


def _stream_sface() -> Generator[bytes]:
    """A plain GET: `hf_hub_download` cannot be cancelled, and sends the user's Hugging Face token by default."""
    url = huggingface_hub.hf_hub_url(SFACE_REPOSITORY, SFACE_FILE)
    timeout_seconds = huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT  # for the connection and for each read
    try:
        with huggingface_hub.get_session().stream("GET", url, timeout=timeout_seconds) as response:
            yield from response.raise_for_status().iter_bytes()
    except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
        cause = str(error).partition("\n")[0].rstrip(".")
        raise OperationRejectedError(
            f"SFace could not be downloaded ({cause}). Nothing was changed. Try again, or fetch {SFACE_FILE} "
            f"from huggingface.co/{SFACE_REPOSITORY} and run `facesite add_embedding FILE`."
        ) from error


def install_onnx_model(descriptor: OnnxDescriptor, label: str) -> str:
    """Stores the model and says what comes next. A site that uses `neural` keeps its old model until retrained."""
    packed = descriptor.to_bytes()
    with lock_gallery():
        checksum, installed = (
            hashlib.sha256(packed).hexdigest(),
            get_next_timestamp(OnnxModel.objects.all(), "installed"),
        )
        OnnxModel(checksum=checksum, label=label, descriptor_npz=packed).save()
        OnnxModel.objects.filter(pk=checksum).update(installed=installed)
        DescriptorComparison.objects.filter(descriptor=DescriptorName.NEURAL).delete()
        if ActiveModel.load().descriptor == DescriptorName.NEURAL:
            add_job(Job.Kind.RETRAIN, DescriptorName.NEURAL)
            return f"Installed {label}. It replaces the earlier model once retraining has finished."
    return f"Installed {label}. To use it, retrain with the neural descriptor."


def install_sface(lease: Lease) -> str:
    descriptor = download_sface(lease.start_stage("Downloading 39 MB", 0, 95))
    with lease.lock_for_commit():
        return install_onnx_model(descriptor, SFACE_LABEL)
