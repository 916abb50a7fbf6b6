"""The composition root: the one place where a running site loads its model and connects its parts."""

from dataclasses import dataclass
from functools import cache

from recognition.index.gallery_cache import GalleryCache
from recognition.reference import load_reference
from recognition.training.model_store import ModelStore
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.model import PretrainedModel


@dataclass(frozen=True)
class Runtime:
    model: PretrainedModel
    model_store: ModelStore
    gallery_cache: GalleryCache

    @property
    def detector(self) -> FaceDetector:
        return self.model_store.detector


@cache
def get_runtime() -> Runtime:
    """This process's runtime. It makes no query. Raises OSError or ValueError if the model cannot be loaded."""
    model = load_reference()
    model_store = ModelStore(model.locator, model.descriptors)
    return Runtime(model, model_store, GalleryCache(model_store))
