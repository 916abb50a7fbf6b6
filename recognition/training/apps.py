from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "recognition.training"

    def ready(self) -> None:
        from recognition.training import receivers  # noqa: F401, PLC0415 (they need the models loaded)
