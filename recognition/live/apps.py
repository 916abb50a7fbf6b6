from django.apps import AppConfig


class LiveConfig(AppConfig):
    name = "recognition.live"

    def ready(self) -> None:
        from recognition.live.unknown_faces import retention  # noqa: F401, PLC0415 (connects receivers, which need the models loaded)
