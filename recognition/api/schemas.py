"""The shapes of requests and replies."""

from typing import Annotated, Any
from uuid import UUID

from ninja import Field, Schema
from pydantic import field_validator
from pydantic_core import PydanticUseDefault


class Options(Schema):
    @field_validator("*", mode="before")
    @classmethod
    def _unset_means_default(cls, value: Any) -> Any:
        if value in ("", "undefined", "null"):  # what JavaScript clients send for an option left out
            raise PydanticUseDefault
        return value


class DetectionOptions(Options):
    det_prob_threshold: float = Field(0, ge=0, le=1, description="Leave out faces with a lower `probability`.")


class VerifyOptions(DetectionOptions):
    limit: int = Field(0, ge=0, le=10**9, description="The most faces to report, biggest first. 0 means all.")
    face_plugins: str = Field("", description="Comma-separated. `landmarks` is supported; others are ignored.")
    status: bool = Field(False, description="Add `execution_time` and `plugins_versions`.")


class RecognizeOptions(VerifyOptions):
    prediction_count: int = Field(1, le=10**9, description="The most subjects to report for each face. -1 means all.")


class PageOptions(Options):
    page: int = Field(0, ge=0, le=10**9)
    size: int = Field(20, ge=1, le=10**9)


class Error(Schema):
    message: str
    code: int


# Declared on every operation, so that the OpenAPI document lists them.
ERRORS = {400: Error, 404: Error}


class Box(Schema):
    probability: float
    x_min: int
    y_min: int
    x_max: int
    y_max: int


Similarity = Annotated[float, Field(description="0.6 or more for a person we name, and under 0.4 for anyone else.")]


class Prediction(Schema):
    subject: str
    similarity: Similarity


class FoundFace(Schema):
    box: Box
    landmarks: list[list[int]] | None = None
    execution_time: dict[str, float] | None = None


class RecognizedFace(FoundFace):
    subjects: list[Prediction]


class VerifiedFace(FoundFace, Prediction):
    pass


class SearchDetails(Schema):
    plugins_versions: dict[str, str] | None = None
    face_limit: int | None = Field(None, description="Only if `result` stops at this limit, so there may be more.")


class Recognition(SearchDetails):
    result: list[RecognizedFace]


class Verification(SearchDetails):
    result: list[VerifiedFace]


class Example(Schema):
    image_id: UUID
    subject: str


class AddedExample(Example):
    message: str | None = Field(None, description="Only if the example is held for an admin’s review: why.")


class ExamplePage(Schema):
    faces: list[Example]
    page_number: int
    page_size: int
    total_pages: int
    total_elements: int


class Subject(Schema):
    subject: str


class Subjects(Schema):
    subjects: list[str]


class Deleted(Schema):
    deleted: int


class Updated(Schema):
    updated: bool
