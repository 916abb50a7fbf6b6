"""The shipped reference model. `recognition.model_building` builds it."""

from functools import cache
from pathlib import Path

from recognition.reference.npz_format import MODEL_FORMAT
from recognition.vision.model import PretrainedModel

MODEL_PATH = Path(__file__).with_name("reference.npz")


@cache
def load_reference() -> PretrainedModel:
    return MODEL_FORMAT.deserialise(MODEL_PATH.read_bytes())
