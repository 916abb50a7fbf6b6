from django.apps import AppConfig


class RecognitionConfig(AppConfig):
    """Holds the commands. The tables belong to the apps inside this package."""

    name = "recognition"

    def ready(self) -> None:
        from recognition.enrolment import receivers  # noqa: F401, PLC0415 (they need the models loaded)
