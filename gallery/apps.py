from django.apps import AppConfig


class GalleryConfig(AppConfig):
    name = "gallery"

    def ready(self) -> None:
        # Importing connects the receivers, which need the models loaded.
        from gallery import admins, secure_delete  # noqa: F401, PLC0415
        from gallery.decisions import rules  # noqa: F401, PLC0415
